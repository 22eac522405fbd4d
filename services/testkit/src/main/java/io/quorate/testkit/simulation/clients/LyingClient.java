package io.quorate.testkit.simulation.clients;

import static java.util.Objects.requireNonNull;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.Decision;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.ClientLie;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A faulty client that has a real certificate and breaks the protocol, with one {@link ClientLie} at a time. The cluster
 * promises this client nothing. The checkers only require that its lies harm nobody else, and that none of its commands
 * runs twice.
 */
public final class LyingClient extends RawProtocolClient {
    public static final String IDENTITY = "rogue";

    /** The size of a flood. It exceeds {@code QueueChecker.USUAL_LIMIT}, so a queue that keeps all of it is noticed. */
    private static final int FLOOD_MESSAGES = 1200;
    /**
     * The size of a flood of OPENs. It is smaller, because each one is ordered and then takes room in every checkpoint.
     */
    private static final int FLOOD_OPENS = 30;

    private final SimulatedWorld world;

    private final Signer identityKey;
    private Signer key;
    private @Nullable Digest clusterId;
    private @Nullable SessionId session;
    private long view;
    private long next;

    public LyingClient(SimulationContext context) {
        super(context, IDENTITY);
        world = context.world;
        identityKey = context.keys.client(IDENTITY, context.views.current()).identityKey();
        key = newKey();
        connect();
    }

    public boolean hasSession() {
        return session != null;
    }

    /** Tells the lie once. If the client has no session yet, it asks for one instead. */
    public void act(ClientLie clientLie) {
        SessionId own = session;
        if (own == null) {
            if (clusterId != null) {
                submit(context.views.current().ids(), open(IDENTITY, identityKey, key));
            }
            return;
        }
        context.clientLies.merge(clientLie, 1L, Long::sum);
        world.trace().detail(address, clientLie::name);
        List<Integer> some = context.views.current().ids().stream()
                .filter(id -> world.random().nextBoolean())
                .toList();
        List<Integer> rest = context.views.current().ids().stream()
                .filter(id -> !some.contains(id))
                .toList();
        switch (clientLie) {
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
                        context.views.current().ids(),
                        bundle(own, Math.max(0, next + world.random().nextInt(-2, 5)), key));
            case IMPERSONATION -> impersonate();
            case FLOOD -> flood(own, world.pick(context.views.current().ids()));
            case DEATH_IN_MID_SEND -> {
                submit(some, bundle(own, next, key));
                world.schedule()
                        .afterMicros(world.spread(4 * world.backgroundFaults().latencyMicros()), this::kill);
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
                && opened.claim().equals(OpenSessionBundle.claim(IDENTITY, key.publicPart()))) {
            session = opened.session();
        } else if (message instanceof ReplyMessage.Reply reply
                && reply.session().equals(session)
                && reply.number() == next) {
            next++;
        } else if (message instanceof ReplyMessage.Expired expired
                && expired.session().equals(session)
                && !context.isBarred(address)) {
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
        for (Decision decision : context.decisions.after(context.decisions.highest() - 1)) {
            for (Bundle bundle : decision.batch().bundles()) {
                if (bundle instanceof RequestBundle last && !context.faultySessions.contains(last.session())) {
                    long number = last.number() + 1;
                    List<ClientRequest> command = List.of(
                            new ClientRequest(RequestKind.COMMAND, CallSpec.COMMAND.payload(context.nextCall())));
                    submit(
                            context.views.current().ids(),
                            RequestBundle.of(clusterId(), key, last.session(), number, number, false, command));
                }
            }
        }
        submit(context.views.current().ids(), open(SimulatedClient.identity(0), identityKey, newKey()));
    }

    private void flood(SessionId own, int replica) {
        int kind = world.random().nextInt(6);
        for (int i = 1; i <= (kind == 0 ? FLOOD_OPENS : FLOOD_MESSAGES); i++) {
            long far = Integer.MAX_VALUE + (long) i;
            context.network.send(
                    address,
                    replica,
                    switch (kind) {
                        case 0 -> new ClientMessage.Submit(open(IDENTITY, identityKey, newKey()), replica, false);
                        case 1 -> new ClientMessage.Submit(empty(own, next + i), replica, true);
                        case 2 -> new ClientMessage.Submit(empty(new SessionId(far, i), 0), replica, false);
                        case 3 -> new ClientMessage.AskAudit(i, far);
                        case 4 -> new ClientMessage.AskAgain(own, Math.max(0, next - 1));
                        default -> new ClientMessage.Read(i, view, replica, List.of(context.payload(CallSpec.READ, 0)));
                    });
        }
    }

    /**
     * Makes a bundle with one command, and tells the checkers that the command may run. It may do so even with a bad
     * signature, because it arrives on this client's own authenticated connection. It must not run once the client is
     * revoked or its key replaced.
     */
    private RequestBundle bundle(SessionId own, long number, Signer signer) {
        context.faultySessions.add(own);
        long call = context.nextCall();
        byte[] payload = context.payload(CallSpec.COMMAND.sized(world.chance(0.3) ? 3000 : 0, 0), call);
        if (!context.isBarred(address)) {
            context.calls.onFaultyClientCommand(call, IDENTITY, CallSpec.checksum(payload));
        }
        return RequestBundle.of(
                clusterId(),
                signer,
                own,
                number,
                number,
                false,
                List.of(new ClientRequest(RequestKind.COMMAND, payload)));
    }

    private RequestBundle empty(SessionId id, long number) {
        return RequestBundle.of(clusterId(), null, id, number, number, false, List.of());
    }

    private OpenSessionBundle open(String identity, Signer signer, Signer sessionKey) {
        return OpenSessionBundle.of(
                clusterId(),
                identity,
                signer,
                sessionKey.publicPart(),
                context.setup.sessionTimeoutMillis,
                SimulationSetup.MAX_REQUEST_BYTES);
    }

    private void submit(List<Integer> replicas, Bundle bundle) {
        Message submit = new ClientMessage.Submit(
                bundle, world.pick(context.views.current().ids()), true);
        replicas.forEach(replica -> context.network.send(address, replica, submit));
    }

    private Digest clusterId() {
        return requireNonNull(clusterId);
    }

    private Signer newKey() {
        return context.keys.newKey();
    }
}
