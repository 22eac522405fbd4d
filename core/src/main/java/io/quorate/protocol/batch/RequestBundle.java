package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.protocol.limits.ProtocolLimits;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bundle of consecutive requests of one session, under one signature. A bundle without requests keeps the session
 * alive or closes it.
 *
 * @param number the bundle's place in its session, from 0
 * @param acknowledged the client holds the results of every bundle below this number
 * @param closes whether the session ends with this bundle, which then holds no request
 * @param largestBytes the length of the longest payload
 */
public record RequestBundle(
        SignedBundleBody signed,
        SessionId session,
        long number,
        long acknowledged,
        boolean closes,
        int count,
        int largestBytes)
        implements Bundle {
    static final int KIND = 0;
    private static final int HEADER_BYTES = 1 + 16 + 8 + 8 + 1 + 4;

    /** Takes each request of a bundle in turn. */
    public interface RequestConsumer {
        void accept(RequestKind operation, byte[] payload);
    }

    /** Packs requests, unsigned if there is no signer. */
    public static RequestBundle of(
            Digest clusterId,
            @Nullable Signer signer,
            SessionId session,
            long number,
            long acknowledged,
            boolean closes,
            List<ClientRequest> requests) {
        int largest = 0;
        for (ClientRequest request : requests) {
            largest = Math.max(largest, request.payload().length);
        }
        Encodable body = writer -> writer.putByte(KIND)
                .put(session)
                .putLong(number)
                .putLong(acknowledged)
                .putBoolean(closes)
                .putList(requests);
        SignedBundleBody signed = SignedBundleBody.sign(body, clusterId, signer);
        return new RequestBundle(signed, session, number, acknowledged, closes, requests.size(), largest);
    }

    static RequestBundle parse(SignedBundleBody signed, ByteReader body) throws MalformedException {
        SessionId session = SessionId.decode(body);
        long number = body.getNatural();
        long acknowledged = body.getNatural();
        ByteReader.require(
                acknowledged <= number && number - acknowledged < ProtocolLimits.UNACKNOWLEDGED_BUNDLES,
                "a bundle is outside its window");
        boolean closes = body.getBoolean();
        int count = body.getCount(closes ? 0 : ProtocolLimits.BUNDLE_REQUESTS);
        ByteReader.require(count <= 1 || body.remaining() <= ProtocolLimits.BUNDLE_BYTES, "a bundle is too large");
        int largest = 0;
        for (int i = 0; i < count; i++) {
            body.getEnum(RequestKind.ALL);
            int length = body.getCount(ProtocolLimits.REQUEST_BYTES);
            body.skip(length);
            largest = Math.max(largest, length);
        }
        return new RequestBundle(signed, session, number, acknowledged, closes, count, largest);
    }

    /** Hands out a copy of each payload, so that no service can change what the log holds. */
    public void forEach(RequestConsumer consumer) {
        ByteBuffer body = ByteBuffer.wrap(signed.body()).position(HEADER_BYTES);
        for (int i = 0; i < count; i++) {
            RequestKind operation = RequestKind.ALL.get(body.get());
            byte[] payload = new byte[body.getInt()];
            body.get(payload);
            consumer.accept(operation, payload);
        }
    }
}
