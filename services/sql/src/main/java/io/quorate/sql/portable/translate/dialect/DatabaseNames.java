package io.quorate.sql.portable.translate.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * Maps the names of tables and columns to names that every engine accepts. Each engine has its own limits on their
 * length and letters. The mapped names contain only ASCII letters, digits and underscores, so no text of a client's
 * reaches an engine as SQL.
 */
public final class DatabaseNames {
    /**
     * The hidden key column of a table that declares no primary key. Its values differ between replicas, and must never
     * reach a result or a dump.
     */
    public static final String ROW = "\"$row\"";

    private static final int MAX_CHARS = 48;
    private static final int DIGEST_BYTES = 16;

    private DatabaseNames() {}

    /** A plain name in upper case stays as it is. Any other becomes its digest, in lower case. */
    public static String of(String name) {
        boolean plain = !name.isEmpty() && name.length() <= MAX_CHARS;
        for (int i = 0; plain && i < name.length(); i++) {
            char c = name.charAt(i);
            plain = (c >= 'A' && c <= 'Z') || (i > 0 && (c == '_' || (c >= '0' && c <= '9')));
        }
        return plain ? name : "x" + HexFormat.of().formatHex(digest(name), 0, DIGEST_BYTES);
    }

    public static String quoted(String name) {
        return '"' + of(name) + '"';
    }

    private static byte[] digest(String name) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(name.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
