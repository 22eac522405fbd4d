package io.quorate.message;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.protocol.batch.RequestSlot;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.VoteSubject;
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
        static Notice decode(ByteReader reader) throws MalformedException {
            return new Notice(
                    Digest.decode(reader),
                    reader.getNatural(),
                    reader.getBoolean(),
                    reader.getCount(ProtocolLimits.REQUEST_BYTES),
                    reader.getNatural(),
                    reader.getBoolean());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(clusterId)
                    .putLong(view)
                    .putBoolean(signed)
                    .putInt(maxRequestBytes)
                    .putLong(heapBytes)
                    .putBoolean(admitted);
        }
    }

    /** The OPEN with this claim was decided. */
    record Opened(Digest claim, SessionId session) implements ReplyMessage {
        static Opened decode(ByteReader reader) throws MalformedException {
            return new Opened(Digest.decode(reader), SessionId.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(claim).put(session);
        }
    }

    /** The session has ended. */
    record Expired(SessionId session) implements ReplyMessage {
        static Expired decode(ByteReader reader) throws MalformedException {
            return new Expired(SessionId.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(session);
        }
    }

    /**
     * The encoded {@link RequestResult}s of one bundle, starting with the request at index {@code first}. Long results come in
     * several parts, which every replica cuts alike. If the bundle had requests, whole content without any bytes means
     * that its results are no longer stored.
     */
    record Reply(SessionId session, long number, int first, ResultContent content) implements ReplyMessage {
        static Reply decode(ByteReader reader) throws MalformedException {
            return new Reply(
                    SessionId.decode(reader),
                    reader.getNatural(),
                    reader.getCount(ProtocolLimits.BUNDLE_REQUESTS),
                    ResultContent.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(session).putLong(number).putInt(first).put(content);
        }
    }

    /**
     * The results that one bundle will have if its batch is decided. A quorum of these that are equal in every field
     * proves that the batch will be decided. Fewer prove nothing.
     *
     * @param accept the ACCEPT that the sender has cast for that batch
     */
    record Tentative(VoteSubject accept, SessionId session, long number, ResultContent content)
            implements ReplyMessage {
        /**
         * Larger results are not sent tentatively, because sending them twice would take longer than waiting for the
         * decision.
         */
        public static final int MOST_BYTES = 64 * 1024;

        static Tentative decode(ByteReader reader) throws MalformedException {
            Tentative reply = new Tentative(
                    VoteSubject.decode(reader),
                    SessionId.decode(reader),
                    reader.getNatural(),
                    ResultContent.decode(reader));
            ByteReader.require(reply.accept.kind() == VoteSubject.Kind.ACCEPT, "a tentative reply rests on no ACCEPT");
            ByteReader.require(
                    !(reply.content instanceof ResultContent.Whole whole) || whole.bytes().length <= MOST_BYTES,
                    "a tentative reply is too large");
            return reply;
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(accept).put(session).putLong(number).put(content);
        }
    }

    /** The encoded {@link RequestResult} of a command that was parked. */
    record LateReply(SessionId session, RequestSlot slot, ResultContent content) implements ReplyMessage {
        static LateReply decode(ByteReader reader) throws MalformedException {
            return new LateReply(SessionId.decode(reader), RequestSlot.decode(reader), ResultContent.decode(reader));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.put(session).put(slot).put(content);
        }
    }

    /** Answers {@link ClientMessage.Direct}. The result is null if the service never saw the call. */
    record DirectReply(long id, @Nullable RequestResult result) implements ReplyMessage {
        static DirectReply decode(ByteReader reader) throws MalformedException {
            return new DirectReply(reader.getNatural(), reader.getOptional(RequestResult::decode));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(id).putOptional(result);
        }
    }

    /**
     * Answers a read with an encoded {@link RequestResult} for each query, starting at index {@code first}. A replica that
     * declines the read sends none.
     *
     * @param packed {@code count} {@link ResultContent}s, which are left encoded because a client mostly just compares
     *     them
     */
    record Answers(long id, int first, int count, byte[] packed) implements ReplyMessage {
        public static Answers of(long id, int first, List<ResultContent> contents) {
            Encodable packed = writer -> contents.forEach(writer::put);
            return new Answers(id, first, contents.size(), packed.toBytes());
        }

        public static Answers declined(long id) {
            return of(id, 0, List.of());
        }

        /** Decodes the contents, up to the first that is malformed. */
        public List<ResultContent> contents() {
            ByteReader reader = new ByteReader(ByteBuffer.wrap(packed));
            List<ResultContent> contents = new ArrayList<>();
            try {
                while (contents.size() < count) {
                    contents.add(ResultContent.decode(reader));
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
        public void forEachResult(ObjIntConsumer<RequestResult> taker) {
            ByteReader reader = new ByteReader(ByteBuffer.wrap(packed));
            try {
                for (int i = 0; i < count && reader.getBoolean(); i++) {
                    int length = reader.getInt();
                    RequestResult result = RequestResult.decode(reader);
                    ByteReader.require(
                            length == RequestResult.HEADER_BYTES + result.bytes().length, "a result's length is wrong");
                    taker.accept(result, first + i);
                }
            } catch (MalformedException e) {
                return;
            }
        }

        static Answers decode(ByteReader reader) throws MalformedException {
            return new Answers(
                    reader.getNatural(),
                    reader.getCount(ClientMessage.Read.MOST),
                    reader.getCount(ClientMessage.Read.MOST),
                    reader.getBytes());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(id).putInt(first).putInt(count).putBytes(packed);
        }
    }

    /** Answers {@link ClientMessage.AskStatus}. The note is the replica's own text: never print it unescaped. */
    record StatusReport(
            long id,
            ParticipationState standing,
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
            MemoryAndClockStatus condition,
            String service)
            implements ReplyMessage {
        /** How much of the name of the service's class is sent. */
        public static final int SERVICE_CHARS = 200;

        /** The report of a replica that holds no state yet. */
        public StatusReport(
                long id,
                ParticipationState standing,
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
                    MemoryAndClockStatus.UNKNOWN,
                    "");
        }

        static StatusReport decode(ByteReader reader) throws MalformedException {
            return new StatusReport(
                    reader.getNatural(),
                    reader.getEnum(ParticipationState.ALL),
                    reader.getNatural(),
                    reader.getNatural(),
                    reader.getNatural(),
                    reader.getNatural(),
                    reader.getNatural(),
                    reader.getCount(Integer.MAX_VALUE),
                    reader.getString(4096),
                    reader.getList(View.MAX_MEMBERS, Equivocation::decode),
                    reader.getBoolean(),
                    reader.getList(View.MAX_MEMBERS, RoundTrip::decode),
                    MemoryAndClockStatus.decode(reader),
                    reader.getString(3 * SERVICE_CHARS));
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(id).putEnum(standing).putLong(view).putLong(regency).putLong(decided);
            writer.putLong(executed)
                    .putLong(checkpoint)
                    .putInt(serviceVersion)
                    .putString(note)
                    .putList(evidence)
                    .putBoolean(tentative)
                    .putList(roundTrips)
                    .put(condition);
            writer.putString(service);
        }
    }

    /** Answers {@link ClientMessage.AskAudit} with the state's digest and length, if the replica knows them. */
    record AuditReport(long id, @Nullable Digest state, long bytes) implements ReplyMessage {
        static AuditReport decode(ByteReader reader) throws MalformedException {
            return new AuditReport(reader.getNatural(), reader.getOptional(Digest::decode), reader.getNatural());
        }

        @Override
        public void encode(ByteWriter writer) {
            writer.putLong(id).putOptional(state).putLong(bytes);
        }
    }
}
