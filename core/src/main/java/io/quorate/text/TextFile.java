package io.quorate.text;

import io.quorate.ConfigurationException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * Reads a whole file of at most 1 MiB that a person may have saved, such as settings, keys or a password. It must be
 * UTF-8, or UTF-16 with a byte order mark. Every failure is a {@link ConfigurationException}.
 */
public final class TextFile {
    private static final int MAX_BYTES = 1 << 20;

    private TextFile() {}

    /**
     * Returns the file's text, in which invalid bytes are marked as {@link DecodedText} describes. Pass the parts that
     * matter to {@link #requireValid}.
     *
     * <p>A file with the character zero is refused. UTF-16 without a byte order mark is often valid UTF-8 with a zero
     * after each letter, and would otherwise give a wrong value or a puzzling error.
     */
    public static String read(Path file) {
        String text = DecodedText.decode(readBytes(file));
        if (text.indexOf('\0') >= 0) {
            throw new ConfigurationException(file + " has zero bytes in it, so it is damaged, is not text, or is UTF-16"
                    + " without a byte order mark; save the file as UTF-8.");
        }
        return text;
    }

    /** Returns the text if it has no invalid bytes. The error otherwise starts with {@code subject}, never the text. */
    public static String requireValid(String text, String subject) {
        if (DecodedText.hasInvalidBytes(text)) {
            throw notUnicode(subject);
        }
        return text;
    }

    /** The error for text in another encoding. */
    public static ConfigurationException notUnicode(String subject) {
        return new ConfigurationException(subject + " is neither UTF-8 nor UTF-16; save the file as UTF-8.");
    }

    /** Returns the bytes of a file that may turn out not to be text. */
    public static byte[] readBytes(Path file) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new ConfigurationException(file + " does not exist.", e);
        } catch (AccessDeniedException e) {
            throw new ConfigurationException(file + " may not be read by this user.", e);
        } catch (IOException e) {
            throw new ConfigurationException(file + " cannot be read: " + e.getMessage(), e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new ConfigurationException(file + " is larger than the limit of 1 MiB.");
        }
        return bytes;
    }
}
