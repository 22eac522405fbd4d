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

/**
 * One session of an attacking client, on connections of its own. Its messages are valid, and are chosen to cost the
 * replicas as much as possible.
 */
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
    /** The OPEN or bundle that has yet to be answered. It is repeated to {@code receivers}. */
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

    /**
     * Makes the next bundle acknowledge all results so far. Without this, the session makes the replicas keep its
     * results for as long as the protocol allows.
     */
    void acknowledge() {
        acknowledged = next;
    }

    /** Sends a bundle, and repeats it until it is answered. */
    void submit(List<Integer> replicas, List<Job> jobs) {
        sendUntilAnswered(replicas, bundle(next++, jobs));
    }

    /** Returns a bundle that skips a sequence number, so that it can never be ordered. */
    Requests unorderable(List<Job> jobs) {
        return bundle(next + 1, jobs);
    }

    /**
     * Sends copies of a message to each replica that has read nearly all the earlier ones. The function makes the
     * message for a replica's id.
     */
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

    /** Returns an empty bundle with the last bundle's number. Replicas answer it with that bundle's results. */
    Requests repetition() {
        return bundle(next - 1, List.of());
    }

    /**
     * Begins a frame of this length, and never ends it, on each connection that is not already in the middle of one.
     */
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

    /** Follows the session's progress. Unlike the production client, it believes any single replica. */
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

    /**
     * Sends the bundle until it is answered. Each replica is asked for the whole results, rather than for their
     * digests.
     */
    private void send(Bundle bundle, boolean repeat) {
        if (isRunning() && bundle.equals(unanswered)) {
            for (int replica : receivers) {
                stage.wires.send(address, replica, new ClientMessage.Submit(bundle, replica, repeat));
            }
            stage.world.schedule().afterMillis(REPEAT_MILLIS, () -> send(bundle, true));
        }
    }
}
