package io.quorate.message;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.SessionId;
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
        static Submit decode(ByteReader reader) throws MalformedException {
            return new Submit(Bundle.decode(reader), reader.getInt(), reader.getBoolean());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(bundle).putInt(replier).putBoolean(repeat);
        }
    }

    /** Asks for the results of an executed bundle again, whole and not as a digest. */
    record AskAgain(SessionId session, long number) implements ClientMessage {
        static AskAgain decode(ByteReader reader) throws MalformedException {
            return new AskAgain(SessionId.decode(reader), reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(session).putLong(number);
        }
    }

    /** Unordered queries, to be answered only in this view. */
    record Read(long id, long view, int replier, List<byte[]> questions) implements ClientMessage {
        public static final int MOST = 4096;

        static Read decode(ByteReader reader) throws MalformedException {
            return new Read(
                    reader.getNatural(),
                    reader.getNatural(),
                    reader.getInt(),
                    reader.getList(MOST, ByteReader::getBytes));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(id).putLong(view).putInt(replier).putInt(questions.size());
            questions.forEach(writer::putBytes);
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
        static AskLate decode(ByteReader reader) throws MalformedException {
            return new AskLate(SessionId.decode(reader), reader.getInt(), reader.getBoolean());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(session).putInt(replier).putBoolean(whole);
        }
    }

    /** A direct call, which is not ordered and goes to this replica's service alone. */
    record Direct(long id, byte[] payload) implements ClientMessage {
        /** How many direct calls may be unanswered on one connection. */
        public static final int MOST_UNANSWERED = 256;

        static Direct decode(ByteReader reader) throws MalformedException {
            return new Direct(reader.getNatural(), reader.getBytes());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(id).putBytes(payload);
        }
    }

    /** Asks for the replica's status report. */
    record AskStatus(long id) implements ClientMessage {
        static AskStatus decode(ByteReader reader) throws MalformedException {
            return new AskStatus(reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(id);
        }
    }

    /** Asks for the digest that an audit took at this instance, to be sent once the replica has got there. */
    record AskAudit(long id, long instance) implements ClientMessage {
        static AskAudit decode(ByteReader reader) throws MalformedException {
            return new AskAudit(reader.getNatural(), reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(id).putLong(instance);
        }
    }
}
