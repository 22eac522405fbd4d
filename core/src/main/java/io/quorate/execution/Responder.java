package io.quorate.execution;

import io.quorate.chain.Limits;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.Subject;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.ledger.Session;
import io.quorate.message.ClientMessage.AskAudit;
import io.quorate.message.ClientMessage.Read;
import io.quorate.message.Content;
import io.quorate.message.ReplyMessage;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.ReplyMessage.AuditReport;
import io.quorate.message.ReplyMessage.Reply;
import io.quorate.storage.Checkpoint;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Everything that execution says to clients. */
final class Responder {
    private static final int WAITING_READS = 16_384;
    private static final long WAITING_BYTES = 32L * Limits.MIB;

    /** Questions of one read that come after this much are left for the client to order. */
    private static final long ANSWER_BYTES = 32L * Limits.MIB;

    private static final int AUDITS = 256;

    private record WaitingRead(Caller caller, Read read, long instance, int bytes) {}

    private record WaitingAudit(Caller caller, AskAudit ask) {}

    private final Host host;
    private final Machine machine;
    private final Routes routes;
    private final Deque<WaitingRead> reads = new ArrayDeque<>();
    private final Deque<WaitingAudit> askers = new ArrayDeque<>();
    private final NavigableMap<Long, Checkpoint> audits = new TreeMap<>();
    private long readBytes;
    private long answeredQuestions;

    Responder(Host host, Machine machine, Routes routes) {
        this.host = host;
        this.machine = machine;
        this.routes = routes;
    }

    long answeredQuestions() {
        return answeredQuestions;
    }

    void reply(Outcome outcome, boolean whole) {
        Routes.Route route = routes.of(outcome.session());
        if (route != null) {
            for (Part part : outcome.parts()) {
                Content content = part.content(whole || route.replier() == host.self());
                host.network()
                        .reply(route.caller(), new Reply(outcome.session(), outcome.number(), part.first, content));
            }
        }
    }

    /** Sends the small results of a batch that is run and not yet decided. Returns whether there were any. */
    boolean replyTentatively(Subject accept, Machine.Effects effects) {
        boolean any = false;
        for (Requests bundle : effects.answered) {
            Session session = machine.ledger().session(bundle.session());
            Routes.Route route = routes.of(bundle.session());
            // Whoever has given an order, or asked for a snapshot, next expects replicas to have acted on it.
            if (route == null
                    || session == null
                    || session.isAdministrator()
                    || effects.auditors.contains(session.identity())) {
                continue;
            }
            for (Outcome outcome : machine.replies().of(bundle.session())) {
                if (outcome.number() == bundle.number()
                        && outcome.parts().size() == 1
                        && outcome.bytes() > 0
                        && outcome.bytes() <= ReplyMessage.Tentative.MOST_BYTES) {
                    Content content = outcome.parts().get(0).content(route.replier() == host.self());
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

    /** Sends a parked command's answer, if it has one. */
    void reply(Parked command, boolean whole) {
        SessionId session = command.origin.id();
        Routes.Route route = routes.of(session);
        if (route != null && command.answer != null) {
            Content content = command.answer.content(whole || route.replier() == host.self());
            host.network().reply(route.caller(), new ReplyMessage.LateReply(session, command.slot, content));
        }
    }

    void onRead(Caller caller, Read read, long instance) {
        if (reads.size() >= WAITING_READS || readBytes > WAITING_BYTES) {
            host.count(Event.SHED);
            host.network().reply(caller, Answers.declined(read.id()));
            return;
        }
        reads.add(new WaitingRead(caller, read, instance, read.encodedBytes()));
        readBytes += reads.getLast().bytes();
    }

    void onAskAudit(Caller caller, AskAudit ask) {
        WaitingAudit asker = new WaitingAudit(caller, ask);
        if (!askers.contains(asker)) {
            askers.add(asker);
        }
        if (askers.size() > AUDITS) {
            askers.removeFirst();
        }
    }

    void onAudited(Checkpoint state) {
        audits.put(state.instance(), state);
        if (audits.size() > AUDITS) {
            audits.pollFirstEntry();
        }
    }

    /** Answers those who waited for the instance at which the machine stands. It must be a decided one. */
    void serve() {
        long executed = machine.ledger().instance();
        while (!reads.isEmpty() && reads.getFirst().instance() <= executed) {
            WaitingRead waiting = reads.removeFirst();
            readBytes -= waiting.bytes();
            answer(waiting.caller(), waiting.read());
        }
        for (Iterator<WaitingAudit> each = askers.iterator(); each.hasNext(); ) {
            WaitingAudit asker = each.next();
            if (asker.ask().instance() <= executed) {
                each.remove();
                Checkpoint state = audits.get(asker.ask().instance());
                long id = asker.ask().id();
                host.network()
                        .reply(
                                asker.caller(),
                                state == null
                                        ? new AuditReport(id, null, 0)
                                        : new AuditReport(id, state.digest(), state.bytes()));
            }
        }
    }

    /** Without a state to answer from, tells clients not to wait. */
    void declineAll() {
        reads.forEach(waiting -> host.network()
                .reply(waiting.caller(), Answers.declined(waiting.read().id())));
        reads.clear();
        readBytes = 0;
    }

    private void answer(Caller caller, Read read) {
        if (read.view() != machine.ledger().view().number()
                || !machine.ledger().admits(caller.identity(), caller.key())) {
            host.network().reply(caller, Answers.declined(read.id()));
            return;
        }
        AnswerPacker answers = new AnswerPacker(read.id(), read.replier() == host.self());
        int left = read.questions().size();
        long bytes = 0;
        long sentBytes = 0;
        for (byte[] question : read.questions()) {
            bytes += answers.add(
                    machine.answer(caller.identity(), question, host.settings().maxRequestBytes()));
            answeredQuestions++;
            if (--left == 0 || bytes - sentBytes > Limits.MIB) {
                host.network().reply(caller, answers.take());
                sentBytes = bytes;
            }
            if (sentBytes > ANSWER_BYTES) {
                host.network().reply(caller, Answers.declined(read.id()));
                return;
            }
        }
    }
}
