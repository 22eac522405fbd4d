package io.quorate.execution.replies;

import io.quorate.accounting.FairQueue;
import io.quorate.accounting.IdentityAccount;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.execution.results.BundleResults;
import io.quorate.execution.results.ResultPart;
import io.quorate.execution.service.ParkedCommand;
import io.quorate.execution.state.BatchEffects;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.LedgerSession;
import io.quorate.message.ClientMessage.AskAudit;
import io.quorate.message.ClientMessage.Read;
import io.quorate.message.ReplyMessage;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.ReplyMessage.AuditReport;
import io.quorate.message.ReplyMessage.Reply;
import io.quorate.message.ResultContent;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.Checkpoint;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Sends clients the results of ordered requests, the answers to unordered reads, and audit reports.
 *
 * <p>A read waits in a queue until the instance that ordering assigned to it has been executed, so it cannot miss a
 * write that completed before it began. The queue is bounded and takes identities in turn. A read that cannot be
 * answered is declined, and its client then sends it as an ordered request.
 */
public final class ClientResponder {
    /** The memory that each queued read is assumed to take besides its own bytes. */
    private static final int OVERHEAD_BYTES = 1024;

    /** Once a read's answers exceed this size, its remaining queries are declined. */
    private static final long ANSWER_BYTES = 32L * ProtocolLimits.MIB;

    /** They are also declined after this long, by when a nearby client has stopped waiting for them. */
    private static final long ANSWER_MILLIS = 1000;

    private static final int AUDITS = 256;

    private record WaitingRead(ClientConnectionId caller, Read read, long instance) {}

    private record WaitingAudit(ClientConnectionId caller, AskAudit ask) {}

    private final ReplicaHost host;
    private final ReplicatedStateMachine machine;
    private final ReplyRoutes routes;
    private final IdentityAccounts accounts;
    private final FairQueue<WaitingRead> reads;
    private final FairQueue<WaitingAudit> askers = new FairQueue<>(AUDITS, evicted -> {});
    private final NavigableMap<Long, Checkpoint> audits = new TreeMap<>();

    private long answeredQuestions;

    public ClientResponder(ReplicaAccounts accounts, ReplicatedStateMachine machine, ReplyRoutes routes) {
        this.host = accounts.host();
        this.accounts = accounts.identities();
        this.reads = new FairQueue<>(host.settings().heap().taskQueueBytes() / 2, this::decline);
        this.machine = machine;
        this.routes = routes;
    }

    public long answeredQuestions() {
        return answeredQuestions;
    }

    /** Sends the results of a bundle that has just been executed. */
    public void reply(RequestBundle bundle) {
        LedgerSession session = machine.ledger().session(bundle.session());
        if (session != null) {
            accounts.of(session.identity()).onExecuted(bundle.count());
        }
        machine.replies()
                .of(bundle.session(), bundle.number(), bundle.number(), Long.MAX_VALUE)
                .forEach(outcome -> reply(outcome, false));
    }

    /** Sends results again. A small request can ask for large results, so their bytes are charged to the asker. */
    public void repeat(ClientConnectionId asker, List<BundleResults> outcomes, boolean whole) {
        IdentityAccount account = accounts.of(asker.identity());
        for (BundleResults outcome : outcomes) {
            if (!account.isWasteful()) {
                account.onSentAgain(reply(outcome, whole));
            }
        }
    }

    /**
     * Sends again the answers that a session's parked commands got up to this instance, and charges them to the asker.
     */
    public void repeatLate(ClientConnectionId asker, long session, long throughInstance, boolean whole) {
        IdentityAccount account = accounts.of(asker.identity());
        account.beginWork(1, 0);
        for (ParkedCommand command : machine.timersAndParked().parkedCommands().answered(session)) {
            if (command.answeredInstance() <= throughInstance && !account.isWasteful()) {
                account.onSentAgain(reply(command, whole));
            }
        }
        account.endWork(0);
    }

    /** Sends one bundle's results if its client is connected, and returns how many bytes that took. */
    private long reply(BundleResults outcome, boolean whole) {
        ReplyRoutes.Route route = routes.of(outcome.session());
        long bytes = 0;
        if (route != null) {
            for (ResultPart part : outcome.parts()) {
                ResultContent content = part.content(whole || route.replier() == host.self());
                bytes += content.encodedBytes();
                host.network()
                        .reply(route.caller(), new Reply(outcome.session(), outcome.number(), part.first(), content));
            }
        }
        return bytes;
    }

    /** Sends the small results of a batch that is run and not yet decided. Returns whether there were any. */
    public boolean replyTentatively(VoteSubject accept, BatchEffects effects) {
        boolean any = false;
        for (RequestBundle bundle : effects.answered()) {
            LedgerSession session = machine.ledger().session(bundle.session());
            ReplyRoutes.Route route = routes.of(bundle.session());
            // A client that gave an order or asked for a snapshot expects the reply to mean that replicas have acted on
            // it.
            if (route == null
                    || session == null
                    || session.isAdministrator()
                    || effects.hasSnapshotFor(session.identity())) {
                continue;
            }
            for (BundleResults outcome : machine.replies().of(bundle.session())) {
                if (outcome.number() == bundle.number()
                        && outcome.parts().size() == 1
                        && outcome.bytes() > 0
                        && outcome.bytes() <= ReplyMessage.Tentative.MOST_BYTES) {
                    ResultContent content = outcome.parts().get(0).content(route.replier() == host.self());
                    host.network()
                            .reply(
                                    route.caller(),
                                    new ReplyMessage.Tentative(accept, bundle.session(), bundle.number(), content));
                    any = true;
                }
            }
        }
        return any;
    }

    /** Sends a parked command's answer, if it has one, and returns how many bytes that took. */
    public long reply(ParkedCommand command, boolean whole) {
        SessionId session = command.origin().id();
        ReplyRoutes.Route route = routes.of(session);
        ResultPart answer = command.answer();
        if (route != null && answer != null) {
            ResultContent content = answer.content(whole || route.replier() == host.self());
            host.network().reply(route.caller(), new ReplyMessage.LateReply(session, command.slot(), content));
            return content.encodedBytes();
        }
        return 0;
    }

    public void onRead(ClientConnectionId caller, Read read, long instance) {
        WaitingRead waiting = new WaitingRead(caller, read, instance);
        if (!reads.offer(caller.identity(), (long) read.encodedBytes() + OVERHEAD_BYTES, waiting)) {
            host.count(CountedEvent.SHED);
            decline(waiting);
        }
    }

    private void decline(WaitingRead waiting) {
        host.network().reply(waiting.caller(), Answers.declined(waiting.read().id()));
    }

    /** Queues a request for an audit's report. If the queue is full it is dropped, and the client asks again. */
    public void onAskAudit(ClientConnectionId caller, AskAudit ask) {
        var unused = askers.offer(caller.identity(), 1, new WaitingAudit(caller, ask));
    }

    public void onAudited(Checkpoint state) {
        audits.put(state.instance(), state);
        if (audits.size() > AUDITS) {
            audits.pollFirstEntry();
        }
    }

    /**
     * Answers one turn of the reads and audit requests whose instance has been executed, and returns whether more may
     * be ready. The state must stand at a decided instance.
     */
    public boolean serve() {
        long executed = machine.ledger().instance();
        // An identity that has used more than its share waits with its reads, just as it does with its bundles.
        boolean more = reads.drainOneTurn(
                host.clock(),
                waiting -> waiting.instance() <= executed
                        && !accounts.of(waiting.caller().identity()).isOverShare(),
                this::answer);
        askers.drainAnywhere(asker -> asker.ask().instance() <= executed, this::report);
        return more;
    }

    private void report(WaitingAudit asker) {
        Checkpoint state = audits.get(asker.ask().instance());
        long id = asker.ask().id();
        host.network()
                .reply(
                        asker.caller(),
                        state == null
                                ? new AuditReport(id, null, 0)
                                : new AuditReport(id, state.digest(), state.bytes()));
    }

    /** Declines the queued reads, so that clients do not wait for a replica that cannot answer. */
    public void declineAll() {
        reads.drain(any -> true, this::decline);
    }

    private void answer(WaitingRead waiting) {
        IdentityAccount account = accounts.of(waiting.caller().identity());
        account.beginWork(waiting.read().questions().size(), 0);
        account.endWork(answer(waiting.caller(), waiting.read()));
    }

    /** Runs a read's queries and sends the answers. It returns the size of the results. */
    private long answer(ClientConnectionId caller, Read read) {
        // Before the first batch the service has not been told how the cluster began, so it may not know anyone's
        // rights. The client sends a declined read as an ordered request.
        if (machine.ledger().instance() == 0
                || read.view() != machine.ledger().view().number()
                || !machine.ledger().admits(caller.identity(), caller.key())) {
            host.network().reply(caller, Answers.declined(read.id()));
            return 0;
        }
        ReadAnswerPacker answers = new ReadAnswerPacker(read.id(), read.replier() == host.self());
        int left = read.questions().size();
        long bytes = 0;
        long sentBytes = 0;
        long endMillis = host.now() + ANSWER_MILLIS;
        for (byte[] question : read.questions()) {
            bytes += answers.add(
                    machine.answer(caller.identity(), question, host.settings().maxRequestBytes()));
            answeredQuestions++;
            boolean late = --left > 0 && host.now() >= endMillis;
            if (left == 0 || late || bytes - sentBytes > ProtocolLimits.MIB) {
                host.network().reply(caller, answers.take());
                sentBytes = bytes;
            }
            if (sentBytes > ANSWER_BYTES || late) {
                host.network().reply(caller, Answers.declined(read.id()));
                break;
            }
        }
        return bytes;
    }
}
