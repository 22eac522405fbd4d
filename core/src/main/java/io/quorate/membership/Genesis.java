package io.quorate.membership;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The founding facts of a cluster, which every replica and client is given and trusts without proof. All later views
 * are proven by a chain of certificates that starts here.
 *
 * @param authority the certificate of the authority that issues identities
 * @param initialState for a cluster restored from a backup, the digest of its checkpoint at instance 0
 * @param format 1 if release 1.0.0 made the cluster. Format 2 has the same fields, and means that the first batch
 *     tells the service how the cluster began.
 */
public record Genesis(View view, byte[] authority, @Nullable Digest initialState, int format) implements Encodable {
    private static final int FIRST_FORMAT = 1;
    private static final int FORMAT = 2;

    public Genesis(View view, byte[] authority, @Nullable Digest initialState) {
        this(view, authority, initialState, FORMAT);
    }

    /**
     * Whether the first batch tells the service how the cluster began. A log of release 1.0.0 must replay without that
     * notice.
     */
    public boolean announcesBeginning() {
        return format > FIRST_FORMAT;
    }

    /** The cluster's id. Keys are fresh in every genesis, so no two clusters share one. */
    public Digest id() {
        return Digest.of(this);
    }

    /**
     * The id of a cluster that keeps its log in memory, from a nonce of each member. Such a cluster gets a new id
     * whenever it starts from nothing, so that signatures from an earlier run are not valid in it.
     */
    public Digest id(List<Digest> founders) {
        return Digest.of(writer -> writer.put(this).putList(founders));
    }

    public static Genesis decode(ByteReader reader) throws MalformedException {
        int format = reader.getInt();
        ByteReader.require(
                format == FIRST_FORMAT || format == FORMAT,
                "genesis format " + format + " is unknown; this release reads " + FIRST_FORMAT + " and " + FORMAT);
        return new Genesis(View.decode(reader), reader.getBytes(16_384), reader.getOptional(Digest::decode), format);
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putInt(format).put(view).putBytes(authority).putOptional(initialState);
    }
}
