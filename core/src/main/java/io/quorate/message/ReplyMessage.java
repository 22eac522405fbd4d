package io.quorate.message;

import io.quorate.chain.Equivocation;
import io.quorate.chain.Limits;
import io.quorate.chain.SessionId;
import io.quorate.chain.Slot;
import io.quorate.chain.Subject;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** The messages that a replica sends to a client. */
public sealed interface ReplyMessage extends Message {
    /**
     * Tells a client whether it is admitted, and the view and limits that apply. It is sent when the client connects,
     * and whenever one of these changes.
     *
     * @param heapBytes the agreed heap, or the replica's own until there is one
     */
    record Notice(Digest clusterId, long view, boolean signed, int maxRequestBytes, long heapBytes, boolean admitted)
            implements ReplyMessage {
        static Notice decode(Source source) throws MalformedException {
            return new Notice(
                    Digest.decode(source),
                    source.getNatural(),
                    source.getBoolean(),
                    source.getCount(Limits.REQUEST_BYTES),
                    source.getNatural(),
                    source.getBoolean());
        }

        @Override
        public void encode(Sink sink) {
            sink.put(clusterId)
                    .putLong(view)
                    .putBoolean(signed)
                    .putInt(maxRequestBytes)
                    .putLong(heapBytes)
                    .putBoolean(admitted);
        }
    }

    /** The OPEN with this claim was decided. */
    record Opened(Digest claim, SessionId session) implements ReplyMessage {
        static Opened decode(Source source) throws MalformedException {
            return new Opened(Digest.decode(source), SessionId.decode(source));
        }

        @Override
        public void encode(Sink sink) {
            sink.put(claim).put(session);
        }
    }

    /** The session has ended. */
    record Expired(SessionId session) implements ReplyMessage {
        static Expired decode(Source source) throws MalformedException {
            return new Expired(SessionId.decode(source));
        }

        @Override
        public void encode(Sink sink) {
            sink.put(session);
        }
    }

    /**
     * The encoded {@link Result}s of one bundle, starting with the request at index {@code first}. Long results come in
     * several parts, which every replica cuts alike. If the bundle had requests, whole content without any bytes means
     * that its results are no longer stored.
     */
    record Reply(SessionId session, long number, int first, Content content) implements ReplyMessage {
        static Reply decode(Source source) throws MalformedException {
            return new Reply(
                    SessionId.decode(source),
                    source.getNatural(),
                    source.getCount(Limits.BUNDLE_REQUESTS),
                    Content.decode(source));
        }

        @Override
        public void encode(Sink sink) {
            sink.put(session).putLong(number).putInt(first).put(content);
        }
    }

    /**
     * The results that one bundle will have if its batch is decided. A quorum of these that are equal in every field
     * proves that the batch will be decided. Fewer prove nothing.
     *
     * @param accept the ACCEPT that the sender has cast for that batch
     */
    record Tentative(Subject accept, SessionId session, long number, Content content) implements ReplyMessage {
        /**
         * Larger results are not sent tentatively, because sending them twice would take longer than waiting for the
         * decision.
         */
        public static final int MOST_BYTES = 64 * 1024;

        static Tentative decode(Source source) throws MalformedException {
            Tentative reply = new Tentative(
                    Subject.decode(source), SessionId.decode(source), source.getNatural(), Content.decode(source));
            Source.require(reply.accept.kind() == Subject.Kind.ACCEPT, "a tentative reply rests on no ACCEPT");
            Source.require(
                    !(reply.content instanceof Content.Whole whole) || whole.bytes().length <= MOST_BYTES,
                    "a tentative reply is too large");
            return reply;
        }

        @Override
        public void encode(Sink sink) {
            sink.put(accept).put(session).putLong(number).put(content);
        }
    }

    /** The encoded {@link Result} of a command that was parked. */
    record LateReply(SessionId session, Slot slot, Content content) implements ReplyMessage {
        static LateReply decode(Source source) throws MalformedException {
            return new LateReply(SessionId.decode(source), Slot.decode(source), Content.decode(source));
        }

        @Override
        public void encode(Sink sink) {
            sink.put(session).put(slot).put(content);
        }
    }

    /** Answers {@link ClientMessage.Direct}. The result is null if the service never saw the call. */
    record DirectReply(long id, @Nullable Result result) implements ReplyMessage {
        static DirectReply decode(Source source) throws MalformedException {
            return new DirectReply(source.getNatural(), source.getOptional(Result::decode));
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(id).putOptional(result);
        }
    }

    /**
     * Answers a read with an encoded {@link Result} for each query, starting at index {@code first}. A replica that
     * declines the read sends none.
     *
     * @param packed {@code count} {@link Content}s, which are left encoded because a client mostly just compares
     *     them
     */
    record Answers(long id, int first, int count, byte[] packed) implements ReplyMessage {
        public static Answers of(long id, int first, List<Content> contents) {
            Encodable packed = sink -> contents.forEach(sink::put);
            return new Answers(id, first, contents.size(), packed.toBytes());
        }

        public static Answers declined(long id) {
            return of(id, 0, List.of());
        }

        /** Decodes the contents, up to the first that is malformed. */
        public List<Content> contents() {
            Source source = new Source(ByteBuffer.wrap(packed));
            List<Content> contents = new ArrayList<>();
            try {
                while (contents.size() < count) {
                    contents.add(Content.decode(source));
                }
                return contents;
            } catch (MalformedException e) {
                return contents;
            }
        }

        /**
         * Passes on each result with the index of its query. It stops at the first content that is a digest or is
         * malformed.
         */
        public void forEachResult(ObjIntConsumer<Result> taker) {
            Source source = new Source(ByteBuffer.wrap(packed));
            try {
                for (int i = 0; i < count && source.getBoolean(); i++) {
                    int length = source.getInt();
                    Result result = Result.decode(source);
                    Source.require(length == Result.HEADER_BYTES + result.bytes().length, "a result's length is wrong");
                    taker.accept(result, first + i);
                }
            } catch (MalformedException e) {
                return;
            }
        }

        static Answers decode(Source source) throws MalformedException {
            return new Answers(
                    source.getNatural(),
                    source.getCount(ClientMessage.Read.MOST),
                    source.getCount(ClientMessage.Read.MOST),
                    source.getBytes());
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(id).putInt(first).putInt(count).putBytes(packed);
        }
    }

    /** Answers {@link ClientMessage.AskStatus}. The note is the replica's own text: never print it unescaped. */
    record StatusReport(
            long id,
            Standing standing,
            long view,
            long regency,
            long decided,
            long executed,
            long checkpoint,
            int serviceVersion,
            String note,
            List<Equivocation> evidence,
            boolean tentative,
            List<RoundTrip> roundTrips,
            Condition condition,
            String service)
            implements ReplyMessage {
        /** How much of the name of the service's class is sent. */
        public static final int SERVICE_CHARS = 200;

        /** The report of a replica that holds no state yet. */
        public StatusReport(
                long id,
                Standing standing,
                long view,
                long regency,
                long decided,
                long executed,
                long checkpoint,
                int serviceVersion,
                String note,
                List<Equivocation> evidence,
                boolean tentative,
                List<RoundTrip> roundTrips) {
            this(
                    id,
                    standing,
                    view,
                    regency,
                    decided,
                    executed,
                    checkpoint,
                    serviceVersion,
                    note,
                    evidence,
                    tentative,
                    roundTrips,
                    Condition.UNKNOWN,
                    "");
        }

        static StatusReport decode(Source source) throws MalformedException {
            return new StatusReport(
                    source.getNatural(),
                    source.getEnum(Standing.ALL),
                    source.getNatural(),
                    source.getNatural(),
                    source.getNatural(),
                    source.getNatural(),
                    source.getNatural(),
                    source.getCount(Integer.MAX_VALUE),
                    source.getString(4096),
                    source.getList(View.MAX_MEMBERS, Equivocation::decode),
                    source.getBoolean(),
                    source.getList(View.MAX_MEMBERS, RoundTrip::decode),
                    Condition.decode(source),
                    source.getString(3 * SERVICE_CHARS));
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(id).putEnum(standing).putLong(view).putLong(regency).putLong(decided);
            sink.putLong(executed)
                    .putLong(checkpoint)
                    .putInt(serviceVersion)
                    .putString(note)
                    .putList(evidence)
                    .putBoolean(tentative)
                    .putList(roundTrips)
                    .put(condition);
            sink.putString(service);
        }
    }

    /** Answers {@link ClientMessage.AskAudit} with the state's digest and length, if the replica knows them. */
    record AuditReport(long id, @Nullable Digest state, long bytes) implements ReplyMessage {
        static AuditReport decode(Source source) throws MalformedException {
            return new AuditReport(source.getNatural(), source.getOptional(Digest::decode), source.getNatural());
        }

        @Override
        public void encode(Sink sink) {
            sink.putLong(id).putOptional(state).putLong(bytes);
        }
    }
}
