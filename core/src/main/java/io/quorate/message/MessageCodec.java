package io.quorate.message;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Encodes a message as the content of one frame, and decodes it again. The first byte gives the message's type, and its
 * fields follow.
 */
public final class MessageCodec {
    private record Type<M extends Message>(Class<M> type, ByteReader.Decoder<M> decoder) {}

    /** A type's place in this list is its byte on the wire, so types are only ever added at the end. */
    private static final List<Type<?>> TYPES = List.of(
            new Type<>(PeerMessage.Position.class, PeerMessage.Position::decode),
            new Type<>(PeerMessage.Founding.class, PeerMessage.Founding::decode),
            new Type<>(PeerMessage.History.class, PeerMessage.History::decode),
            new Type<>(PeerMessage.Propose.class, PeerMessage.Propose::decode),
            new Type<>(PeerMessage.Ballot.class, PeerMessage.Ballot::decode),
            new Type<>(PeerMessage.Stops.class, PeerMessage.Stops::decode),
            new Type<>(PeerMessage.StopData.class, PeerMessage.StopData::decode),
            new Type<>(PeerMessage.Sync.class, PeerMessage.Sync::decode),
            new Type<>(PeerMessage.Forward.class, PeerMessage.Forward::decode),
            new Type<>(PeerMessage.FetchBatch.class, PeerMessage.FetchBatch::decode),
            new Type<>(PeerMessage.BatchParts.class, PeerMessage.BatchParts::decode),
            new Type<>(PeerMessage.Marks.class, PeerMessage.Marks::decode),
            new Type<>(TransferMessage.FetchDecisions.class, TransferMessage.FetchDecisions::decode),
            new Type<>(TransferMessage.Decisions.class, TransferMessage.Decisions::decode),
            new Type<>(TransferMessage.FetchViews.class, TransferMessage.FetchViews::decode),
            new Type<>(TransferMessage.Views.class, TransferMessage.Views::decode),
            new Type<>(TransferMessage.FetchOffers.class, TransferMessage.FetchOffers::decode),
            new Type<>(TransferMessage.Offers.class, TransferMessage.Offers::decode),
            new Type<>(TransferMessage.FetchChunk.class, TransferMessage.FetchChunk::decode),
            new Type<>(TransferMessage.Chunk.class, TransferMessage.Chunk::decode),
            new Type<>(ClientMessage.Submit.class, ClientMessage.Submit::decode),
            new Type<>(ClientMessage.AskAgain.class, ClientMessage.AskAgain::decode),
            new Type<>(ClientMessage.Read.class, ClientMessage.Read::decode),
            new Type<>(ClientMessage.AskStatus.class, ClientMessage.AskStatus::decode),
            new Type<>(ClientMessage.AskAudit.class, ClientMessage.AskAudit::decode),
            new Type<>(ReplyMessage.Notice.class, ReplyMessage.Notice::decode),
            new Type<>(ReplyMessage.Opened.class, ReplyMessage.Opened::decode),
            new Type<>(ReplyMessage.Expired.class, ReplyMessage.Expired::decode),
            new Type<>(ReplyMessage.Reply.class, ReplyMessage.Reply::decode),
            new Type<>(ReplyMessage.Answers.class, ReplyMessage.Answers::decode),
            new Type<>(ReplyMessage.StatusReport.class, ReplyMessage.StatusReport::decode),
            new Type<>(ReplyMessage.AuditReport.class, ReplyMessage.AuditReport::decode),
            new Type<>(PeerMessage.Ping.class, PeerMessage.Ping::decode),
            new Type<>(PeerMessage.Pong.class, PeerMessage.Pong::decode),
            new Type<>(PeerMessage.Testimony.class, PeerMessage.Testimony::decode),
            new Type<>(PeerMessage.Accusation.class, PeerMessage.Accusation::decode),
            new Type<>(ClientMessage.AskLate.class, ClientMessage.AskLate::decode),
            new Type<>(ReplyMessage.LateReply.class, ReplyMessage.LateReply::decode),
            new Type<>(ClientMessage.Direct.class, ClientMessage.Direct::decode),
            new Type<>(ReplyMessage.DirectReply.class, ReplyMessage.DirectReply::decode),
            new Type<>(ReplyMessage.Tentative.class, ReplyMessage.Tentative::decode));

    private static final Map<Class<?>, Integer> BYTES = IntStream.range(0, TYPES.size())
            .boxed()
            .collect(Collectors.toUnmodifiableMap(index -> TYPES.get(index).type(), index -> index));

    private MessageCodec() {}

    public static Encodable of(Message message) {
        int type = requireNonNull(BYTES.get(message.getClass()));
        return writer -> writer.putByte(type).put(message);
    }

    /** Decodes a whole frame. The message keeps no reference to the buffer. */
    public static Message decode(ByteBuffer frame) throws MalformedException {
        return ByteReader.<Message>whole(frame, reader -> {
            int type = reader.getByte();
            ByteReader.require(type < TYPES.size(), "a message's type is unknown");
            return TYPES.get(type).decoder().decode(reader);
        });
    }

    /** The type of the message in a frame that is not empty, found without decoding or consuming anything. */
    public static Class<? extends Message> typeOf(ByteBuffer frame) throws MalformedException {
        int type = Byte.toUnsignedInt(frame.get(frame.position()));
        ByteReader.require(type < TYPES.size(), "a message's type is unknown");
        return TYPES.get(type).type();
    }
}
