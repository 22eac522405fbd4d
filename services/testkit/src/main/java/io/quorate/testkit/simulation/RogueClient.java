package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Bundle;
import io.quorate.chain.Decision;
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
import io.quorate.testkit.simulation.world.World;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A faulty client that has a real certificate and breaks the protocol, with one {@link Mischief} at a time. The cluster
 * promises this client nothing. The checkers only require that its lies harm nobody else, and that none of its commands
 * runs twice.
 */
public final class RogueClient extends RawProtocolClient {
    static final String IDENTITY = "rogue";

    /** The size of a flood. It exceeds {@code QueueChecker.USUAL_LIMIT}, so a queue that keeps all of it is noticed. */
    private static final int FLOOD_MESSAGES = 1200;
    /**
     * The size of a flood of OPENs. It is smaller, because each one is ordered and then takes room in every checkpoint.
     */
    private static final int FLOOD_OPENS = 30;

    private final World world;

    private final Signer identityKey;
    private Signer key;
    private @Nullable Digest clusterId;
    private @Nullable SessionId session;
    private long view;
    private long next;

    RogueClient(Stage stage) {
        super(stage, IDENTITY);
        world = stage.world;
        identityKey = stage.keys.client(IDENTITY, stage.views.current()).identityKey();
        key = newKey();
        connect();
    }

    public boolean hasSession() {
        return session != null;
    }

    /** Tells the lie once. If the client has no session yet, it asks for one instead. */
    public void act(Mischief mischief) {
        SessionId own = session;
        if (own == null) {
            if (clusterId != null) {
                submit(stage.views.current().ids(), open(IDENTITY, identityKey, key));
            }
            return;
        }
        stage.mischief.merge(mischief, 1L, Long::sum);
        world.trace().detail(address, mischief::name);
        List<Integer> some = stage.views.current().ids().stream()
                .filter(id -> world.random().nextBoolean())
                .toList();
        List<Integer> rest = stage.views.current().ids().stream()
                .filter(id -> !some.contains(id))
                .toList();
        switch (mischief) {
            case SPLIT_BUNDLE -> {
                submit(some, bundle(own, next, key));
                submit(rest, bundle(own, next, key));
            }
            case PARTIAL_SEND -> submit(some, bundle(own, next, key));
            case BAD_SIGNATURE -> {
                submit(some, world.chance(0.8) ? bundle(own, next, newKey()) : open(IDENTITY, newKey(), newKey()));
                submit(rest, bundle(own, next, world.random().nextBoolean() ? key : newKey()));
            }
            case GAP ->
                submit(
                        stage.views.current().ids(),
                        bundle(own, Math.max(0, next + world.random().nextInt(-2, 5)), key));
            case IMPERSONATION -> impersonate();
            case FLOOD -> flood(own, world.pick(stage.views.current().ids()));
            case DEATH_IN_MID_SEND -> {
                submit(some, bundle(own, next, key));
                world.schedule().afterMicros(world.spread(4 * world.weather().latencyMicros()), this::kill);
            }
        }
    }

    public void kill() {
        if (isRunning()) {
            exit(2000);
        }
    }

    /** Follows the session's progress. Unlike the production client, it believes any single replica. */
    @Override
    public void onMessage(int peer, long connection, Message message) {
        if (message instanceof ReplyMessage.Notice notice) {
            clusterId = notice.clusterId();
            view = notice.view();
        } else if (message instanceof ReplyMessage.Opened opened
                && opened.claim().equals(Open.claim(IDENTITY, key.publicPart()))) {
            session = opened.session();
        } else if (message instanceof ReplyMessage.Reply reply
                && reply.session().equals(session)
                && reply.number() == next) {
            next++;
        } else if (message instanceof ReplyMessage.Expired expired
                && expired.session().equals(session)
                && !stage.isBarred(address)) {
            session = null;
            key = newKey();
            next = 0;
        }
    }

    /**
     * Sends a command in another client's session, and an OPEN in another identity's name. The checkers are not told of
     * the command, so the run fails if it is executed.
     */
    private void impersonate() {
        for (Decision decision : stage.decisions.after(stage.decisions.highest() - 1)) {
            for (Bundle bundle : decision.batch().bundles()) {
                if (bundle instanceof Requests last && !stage.rogueSessions.contains(last.session())) {
                    long number = last.number() + 1;
                    List<Request> command =
                            List.of(new Request(Operation.COMMAND, Job.COMMAND.payload(stage.nextCall())));
                    submit(
                            stage.views.current().ids(),
                            Requests.of(clusterId(), key, last.session(), number, number, false, command));
                }
            }
        }
        submit(stage.views.current().ids(), open(SimulatedClient.identity(0), identityKey, newKey()));
    }

    private void flood(SessionId own, int replica) {
        int kind = world.random().nextInt(6);
        for (int i = 1; i <= (kind == 0 ? FLOOD_OPENS : FLOOD_MESSAGES); i++) {
            long far = Integer.MAX_VALUE + (long) i;
            stage.wires.send(
                    address,
                    replica,
                    switch (kind) {
                        case 0 -> new ClientMessage.Submit(open(IDENTITY, identityKey, newKey()), replica, false);
                        case 1 -> new ClientMessage.Submit(empty(own, next + i), replica, true);
                        case 2 -> new ClientMessage.Submit(empty(new SessionId(far, i), 0), replica, false);
                        case 3 -> new ClientMessage.AskAudit(i, far);
                        case 4 -> new ClientMessage.AskAgain(own, Math.max(0, next - 1));
                        default -> new ClientMessage.Read(i, view, replica, List.of(stage.payload(Job.READ, 0)));
                    });
        }
    }

    /**
     * Makes a bundle with one command, and tells the checkers that the command may run. It may do so even with a bad
     * signature, because it arrives on this client's own authenticated connection. It must not run once the client is
     * revoked or its key replaced.
     */
    private Requests bundle(SessionId own, long number, Signer signer) {
        stage.rogueSessions.add(own);
        long call = stage.nextCall();
        byte[] payload = stage.payload(Job.COMMAND.sized(world.chance(0.3) ? 3000 : 0, 0), call);
        if (!stage.isBarred(address)) {
            stage.calls.onRogueCommand(call, IDENTITY, Job.checksum(payload));
        }
        return Requests.of(
                clusterId(), signer, own, number, number, false, List.of(new Request(Operation.COMMAND, payload)));
    }

    private Requests empty(SessionId id, long number) {
        return Requests.of(clusterId(), null, id, number, number, false, List.of());
    }

    private Open open(String identity, Signer signer, Signer sessionKey) {
        return Open.of(
                clusterId(),
                identity,
                signer,
                sessionKey.publicPart(),
                stage.setup.sessionTimeoutMillis,
                Setup.MAX_REQUEST_BYTES);
    }

    private void submit(List<Integer> replicas, Bundle bundle) {
        Message submit = new ClientMessage.Submit(
                bundle, world.pick(stage.views.current().ids()), true);
        replicas.forEach(replica -> stage.wires.send(address, replica, submit));
    }

    private Digest clusterId() {
        return requireNonNull(clusterId);
    }

    private Signer newKey() {
        return stage.keys.newKey();
    }
}
