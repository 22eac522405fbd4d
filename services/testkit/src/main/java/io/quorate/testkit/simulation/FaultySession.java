package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Bundle;
import io.quorate.chain.Limits;
import io.quorate.chain.Open;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One session of a faulty identity, on connections of its own. Its messages are valid, and chosen to be costly. */
final class FaultySession extends RawProtocolClient {
    private static final int REPEAT_MILLIS = 1000;

    private final String identity;

    private final Signer identityKey;
    private Signer key;
    private @Nullable Digest clusterId;
    private @Nullable SessionId id;
    private long view;
    private long next;
    private long acknowledged;
    /** The OPEN or bundle that has yet to be answered, and where it went. */
    private @Nullable Bundle unanswered;

    private List<Integer> receivers = List.of();

    private boolean reading = true;

    FaultySession(Stage stage, String identity) {
        super(stage, identity);
        this.identity = identity;
        identityKey = stage.keys.client(identity, stage.views.current()).identityKey();
        key = stage.keys.newKey();
        connect();
    }

    /** Whether it is open, and its last bundle has been answered. */
    boolean isIdle() {
        return id != null && unanswered == null;
    }

    /** How many bundles it has sent. */
    long sent() {
        return next;
    }

    /** The next bundle lets the replicas drop all results so far. Otherwise it keeps them for as long as it may. */
    void acknowledge() {
        acknowledged = next;
    }

    /** Sends a bundle, and repeats it until it is answered. */
    void submit(List<Integer> replicas, List<Job> jobs) {
        sendUntilAnswered(replicas, bundle(next++, jobs));
    }

    /** A bundle that skips a number, and so waits for good. */
    Requests unorderable(List<Job> jobs) {
        return bundle(next + 1, jobs);
    }

    /** Sends copies of a message to each replica that has read the earlier ones. It is made for that replica's id. */
    void flood(int copies, Function<Integer, Message> maker) {
        for (int replica : stage.views.current().ids()) {
            if (requireNonNull(stage.machines.get(replica)).keepsUpWith(address)) {
                Message message = maker.apply(replica);
                for (int i = 0; i < copies; i++) {
                    stage.wires.send(address, replica, message);
                }
            }
        }
    }

    Message askAgain() {
        return new ClientMessage.AskAgain(requireNonNull(id), next - 1);
    }

    Message read(int replier, Job job) {
        return new ClientMessage.Read(stage.nextCall(), view, replier, List.of(job.payload(0)));
    }

    /** The last bundle's number with no requests, which replicas answer with that bundle's results. */
    Requests repetition() {
        return bundle(next - 1, List.of());
    }

    /** On each connection that is not in the middle of one, begins a frame of this length. */
    void beginFrames(int bytes) {
        for (SimulatedReplica replica : stage.machines.values()) {
            if (replica.isRunning()) {
                replica.running().transport.onPartialFrame(address, bytes);
            }
        }
    }

    void stopReading() {
        reading = false;
    }

    @Override
    public boolean isReading() {
        return reading;
    }

    void kill() {
        exit(20);
    }

    /** It believes any one replica. */
    @Override
    public void onMessage(int peer, long connection, Message message) {
        if (message instanceof ReplyMessage.Notice notice) {
            view = notice.view();
            if (clusterId == null) {
                clusterId = notice.clusterId();
                open();
            } else if (unanswered instanceof Open open && notice.admitted()) {
                stage.wires.send(address, peer, new ClientMessage.Submit(open, peer, false));
            }
        } else if (message instanceof ReplyMessage.Opened opened
                && unanswered instanceof Open open
                && opened.claim().equals(open.claim())) {
            id = opened.session();
            stage.rogueSessions.add(opened.session());
            unanswered = null;
        } else if (message instanceof ReplyMessage.Reply reply
                && reply.session().equals(id)
                && reply.number() == next - 1) {
            unanswered = null;
        } else if (message instanceof ReplyMessage.Expired expired
                && expired.session().equals(id)) {
            key = stage.keys.newKey();
            open();
        }
    }

    private void open() {
        id = null;
        next = 0;
        acknowledged = 0;
        sendUntilAnswered(
                stage.views.current().ids(),
                Open.of(
                        requireNonNull(clusterId),
                        identity,
                        identityKey,
                        key.publicPart(),
                        stage.setup.sessionTimeoutMillis,
                        Setup.MAX_REQUEST_BYTES));
    }

    private Requests bundle(long number, List<Job> jobs) {
        List<Request> requests = new ArrayList<>();
        for (Job job : jobs) {
            long call = stage.nextCall();
            byte[] payload = job.payload(call);
            if (job.operation() == Operation.COMMAND) {
                stage.calls.onRogueCommand(call, identity, Job.checksum(payload));
            }
            requests.add(new Request(job.operation(), payload));
        }
        long oldest = Math.max(acknowledged, number - Limits.UNACKNOWLEDGED_BUNDLES + 1);
        return Requests.of(requireNonNull(clusterId), key, requireNonNull(id), number, oldest, false, requests);
    }

    private void sendUntilAnswered(List<Integer> replicas, Bundle bundle) {
        unanswered = bundle;
        receivers = replicas;
        send(bundle, false);
    }

    /** Each replica is named as the one that is to send results whole. */
    private void send(Bundle bundle, boolean repeat) {
        if (isRunning() && bundle.equals(unanswered)) {
            for (int replica : receivers) {
                stage.wires.send(address, replica, new ClientMessage.Submit(bundle, replica, repeat));
            }
            stage.world.schedule().afterMillis(REPEAT_MILLIS, () -> send(bundle, true));
        }
    }
}
