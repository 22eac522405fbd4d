package io.quorate.message;

import io.quorate.chain.Bundle;
import io.quorate.chain.SessionId;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;

/** The messages that a client sends to a replica. */
public sealed interface ClientMessage extends Message {
    /**
     * A bundle to order.
     *
     * @param replier the replica that sends large results whole, while the others send digests
     * @param repeat whether the client has sent it before, and so may have missed the reply
     */
    record Submit(Bundle bundle, int replier, boolean repeat) implements ClientMessage {
        static Submit decode(Source source) throws MalformedException {
            return new Submit(Bundle.decode(source), source.getInt(), source.getBoolean());
        }

        @Override
        public void encode(Sink sink) {
            sink.put(bundle).putInt(replier).putBoolean(repeat);
        }
    }

    /** Asks for the results of an executed bundle again, whole and not as a digest. */
    record AskAgain(SessionId session, long number) implements ClientMessage {
        static AskAgain decode(Source source) throws MalformedException {
            return new AskAgain(SessionId.decode(source), source.getNatural());
        }

        @Override
        public void encode(Sink sink) {
            sink.put(session).putLong(number);
        }
    }

    /** Unordered queries, to be answered only in this view. */
    record Read(long id, long view, int replier, List<byte[]> questions) implements ClientMessage {
        public static final int MOST = 4096;

        static Read decode(Source source) throws MalformedException {
            return new Read(
                    source.getNatural(), source.getNatural(), source.getInt(), source.getList(MOST, Source::getBytes));
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(id).putLong(view).putInt(replier).putInt(questions.size());
            questions.forEach(sink::putBytes);
        }

        public int largestBytes() {
            return questions.stream()
                    .mapToInt(question -> question.length)
                    .max()
                    .orElse(0);
        }
    }

    /** Asks for the answers to a session's parked commands: those given so far, and later ones on this connection. */
    record AskLate(SessionId session, int replier, boolean whole) implements ClientMessage {
        static AskLate decode(Source source) throws MalformedException {
            return new AskLate(SessionId.decode(source), source.getInt(), source.getBoolean());
        }

        @Override
        public void encode(Sink sink) {
            sink.put(session).putInt(replier).putBoolean(whole);
        }
    }

    /** A direct call, which is not ordered and goes to this replica's service alone. */
    record Direct(long id, byte[] payload) implements ClientMessage {
        /** How many direct calls may be unanswered on one connection. */
        public static final int MOST_UNANSWERED = 256;

        static Direct decode(Source source) throws MalformedException {
            return new Direct(source.getNatural(), source.getBytes());
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(id).putBytes(payload);
        }
    }

    /** Asks for the replica's status report. */
    record AskStatus(long id) implements ClientMessage {
        static AskStatus decode(Source source) throws MalformedException {
            return new AskStatus(source.getNatural());
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(id);
        }
    }

    /** Asks for the digest that an audit took at this instance, to be sent once the replica has got there. */
    record AskAudit(long id, long instance) implements ClientMessage {
        static AskAudit decode(Source source) throws MalformedException {
            return new AskAudit(source.getNatural(), source.getNatural());
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(id).putLong(instance);
        }
    }
}
