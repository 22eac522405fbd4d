package io.quorate.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;
import org.apache.commons.codec.binary.Base64;

/**
 * Writes any bytes as a CSV field, and reads them back exactly. Ordinary text is written as it is. Other bytes are
 * written in Base64 after the marker {@code quorate:base64:}. Text that itself starts with a marker gets the marker
 * {@code quorate:text:} in front, so that it is not mistaken for an encoded field.
 */
public final class CsvFieldCodec {
    private static final String BASE64 = "quorate:base64:";
    private static final String TEXT = "quorate:text:";

    /**
     * Matches a formula after a separator inside a field. A spreadsheet that expects another separator than the file's
     * would start a cell there, and run it.
     */
    private static final Pattern INNER_FORMULA = Pattern.compile("[,;\t\r\n][ \"]*+[=+@-]");

    private CsvFieldCodec() {}

    /**
     * Encodes one field. With {@code inert}, text that a spreadsheet would run as a formula is also put behind a
     * marker.
     */
    public static String encode(byte[] bytes, boolean inert) {
        String text = TerminalText.decode(bytes).orElse(null);
        if (text == null
                || text.indexOf('\0') >= 0
                || (inert && INNER_FORMULA.matcher(text).find())) {
            return inBase64(bytes);
        }
        boolean marked = text.startsWith(BASE64) || text.startsWith(TEXT) || (inert && isFormula(text));
        return marked ? TEXT + text : text;
    }

    public static String inBase64(byte[] bytes) {
        return BASE64 + Base64.encodeBase64String(bytes);
    }

    /** As {@link #encode}, but a blank key gets a marker, because an import would otherwise skip its row as empty. */
    public static String encodeKey(byte[] key, boolean inert) {
        String field = encode(key, inert);
        return field.isBlank() ? TEXT + field : field;
    }

    public static byte[] decode(String field) {
        if (!field.startsWith(BASE64)) {
            return (field.startsWith(TEXT) ? field.substring(TEXT.length()) : field).getBytes(UTF_8);
        }
        return decodeBase64(field.substring(BASE64.length()));
    }

    public static byte[] decodeBase64(String digits) {
        byte[] bytes = Base64.decodeBase64(digits);
        // The decoder skips invalid characters, so encode the result again to detect them.
        if (!Base64.encodeBase64String(bytes).equals(digits)) {
            throw new IllegalArgumentException("A field that is marked as Base64 is not.");
        }
        return bytes;
    }

    private static boolean isFormula(String text) {
        String visible = text.stripLeading();
        return !visible.isEmpty() && "=+-@".indexOf(visible.charAt(0)) >= 0;
    }
}
