package io.quorate.membership;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One replica's entry in a view: its id, its address and its two public keys.
 *
 * @param linkKey the digest of the public key in its TLS certificate, in X.509 encoding
 * @param voteKey the public key that verifies its votes
 */
public record Member(int id, String host, int port, Digest linkKey, byte[] voteKey) implements Encodable {
    public Member at(String newHost, int newPort) {
        return new Member(id, newHost, newPort, linkKey, voteKey);
    }

    public boolean hasAddressOf(Member other) {
        return host.equals(other.host) && port == other.port;
    }

    public boolean hasKeysOf(Member other) {
        return linkKey.equals(other.linkKey) && Arrays.equals(voteKey, other.voteKey);
    }

    public boolean sharesKeyWith(Member other) {
        return linkKey.equals(other.linkKey) || Arrays.equals(voteKey, other.voteKey);
    }

    static Member decode(ByteReader reader) throws MalformedException {
        return new Member(
                reader.getCount(Integer.MAX_VALUE),
                reader.getString(255),
                reader.getCount(65_535),
                Digest.decode(reader),
                reader.getRaw(SignatureScheme.KEY_BYTES));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putInt(id).putString(host).putInt(port).put(linkKey).putRaw(voteKey);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Member member && Arrays.equals(toBytes(), member.toBytes());
    }

    @Override
    public int hashCode() {
        return linkKey.hashCode();
    }
}
