package io.quorate.protocol.vote;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * Writes and reads the text from which a client looks up the current view over HTTP. It has a line that names the
 * format, comments for people, and a line of Base64 for each proof. The reader verifies the proofs, so the page may
 * come from an untrusted source.
 */
public final class ViewLookupPage {
    /** A page ends with the proof that takes it past this length. The reader then asks for the next page. */
    private static final int FULL_CHARS = ProtocolLimits.MIB;

    /**
     * The largest page that a reader accepts. It is larger than a served page, because an operator may join several and
     * put them on a web server.
     */
    public static final int MOST_BYTES = 16 * ProtocolLimits.MIB;

    private static final String MARK = "quorate-views ";
    private static final String FORMAT = "1";

    private ViewLookupPage() {}

    /** The page for someone who knows this view. */
    public static String write(ViewChain views, long known) {
        View view = views.current();
        StringBuilder text = new StringBuilder(MARK + FORMAT + "\n# view " + view.number() + ", f " + view.f() + "\n");
        for (Member member : view.everyone()) {
            text.append(view.member(member.id()) == null ? "# learner " : "# member ")
                    .append(member.id() + " at " + member.host() + " port " + member.port() + "\n");
        }
        List<ViewProof> proofs = views.proofs();
        for (long i = Math.max(0, known); i < proofs.size() && text.length() < FULL_CHARS; i++) {
            text.append(Base64.getEncoder().encodeToString(proofs.get((int) i).toBytes()))
                    .append('\n');
        }
        return text.toString();
    }

    /** Parses a page. The proofs are not verified. */
    public static List<ViewProof> read(String text) throws MalformedException {
        List<String> lines = text.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
        ByteReader.require(!lines.isEmpty() && lines.get(0).startsWith(MARK), "it is not a page of views");
        ByteReader.require(lines.get(0).equals(MARK + FORMAT), "its format is unknown; this release reads " + FORMAT);
        List<ViewProof> proofs = new ArrayList<>();
        for (String line : lines.subList(1, lines.size())) {
            try {
                proofs.add(ByteReader.whole(Base64.getDecoder().decode(line), ViewProof::decode));
            } catch (IllegalArgumentException e) {
                throw new MalformedException("a proof is not Base64");
            }
        }
        return proofs;
    }
}
