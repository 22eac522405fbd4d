package io.quorate.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.ConfigurationException;
import io.quorate.chain.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Text that came from outside. */
public final class Text {
    private static final int FILE_BYTES = Limits.MIB;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+");

    private Text() {}

    /** Reads a small file in UTF-8 or UTF-16, with or without a byte order mark. Other bytes become U+FFFD. */
    public static String read(Path file) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(FILE_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new ConfigurationException(file + " does not exist.", e);
        } catch (AccessDeniedException e) {
            throw new ConfigurationException(file + " may not be read by this user.", e);
        } catch (IOException e) {
            throw new ConfigurationException(file + " cannot be read: " + e.getMessage(), e);
        }
        if (bytes.length > FILE_BYTES) {
            throw new ConfigurationException(file + " is larger than the limit of 1 MiB.");
        }
        return new String(bytes, charsetOf(bytes)).replace("\uFEFF", "");
    }

    /** The text without what could move a terminal's cursor, reorder its display or forge a line in a log. */
    public static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll(" ").strip();
    }

    private static Charset charsetOf(byte[] bytes) {
        if (bytes.length < 2) {
            return UTF_8;
        }
        int mark = ByteBuffer.wrap(bytes).getChar();
        if (mark == 0xFEFF || mark == 0xFFFE) {
            return UTF_16;
        }
        if (bytes[0] == 0) {
            return UTF_16BE;
        }
        return bytes[1] == 0 ? UTF_16LE : UTF_8;
    }
}
