package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.text.UntrustedText;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and writes a set of labelled PEM blocks. An extra first block, the seal, holds a format version and a checksum
 * of the others, and its label says what kind of text this is. Line ends and indentation are ignored, because secret
 * stores and editors change them.
 */
final class PemBlocks {
    static final String KEY = "PRIVATE KEY";
    static final String VOTE_KEY = "QUORATE VOTE KEY";

    private static final int FORMAT = 1;
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z ]{1,40})-----([^-]*+)-----END \\1-----");

    private PemBlocks() {}

    /** Writes the seal with the label {@code kind}, and then the blocks. The map must be sorted by label. */
    static String write(String kind, Map<String, byte[]> blocks) {
        StringBuilder text = new StringBuilder();
        append(text, kind, checksumBlock(blocks));
        blocks.forEach((label, bytes) -> append(text, label, bytes));
        return text.toString();
    }

    /** Returns the blocks other than the seal, after checking the seal and that every needed label is present. */
    static Map<String, byte[]> read(String text, String kind, String... needed) throws MalformedException {
        Map<String, byte[]> blocks = blocksOf(text);
        byte[] seal = need(blocks, kind);
        blocks.remove(kind);
        int format = new ByteReader(ByteBuffer.wrap(seal)).getInt();
        ByteReader.require(format == FORMAT, "format " + format + " is unknown; this release reads " + FORMAT);
        for (String label : needed) {
            var unused = need(blocks, label);
        }
        ByteReader.require(
                Arrays.equals(seal, checksumBlock(blocks)),
                "the text is damaged, cut short, or put together from several");
        return blocks;
    }

    static byte[] need(Map<String, byte[]> blocks, String label) throws MalformedException {
        byte[] bytes = blocks.get(label);
        if (bytes == null) {
            throw new MalformedException("there is no complete " + label + " block");
        }
        return bytes;
    }

    static ConfigurationException unusable(String origin, Exception cause) {
        // The platform's parsers quote what they could not read.
        return new ConfigurationException(
                origin + " cannot be used: " + UntrustedText.printable(String.valueOf(cause.getMessage())) + ".",
                cause);
    }

    /** Computes the seal's content. Without the checksum, a damaged key would show only as handshakes that fail. */
    private static byte[] checksumBlock(Map<String, byte[]> blocks) {
        Digest checksum = Digest.of(writer ->
                blocks.forEach((label, bytes) -> writer.putString(label).putBytes(bytes)));
        Encodable seal = writer -> writer.putInt(FORMAT).put(checksum);
        return seal.toBytes();
    }

    private static Map<String, byte[]> blocksOf(String text) throws MalformedException {
        Map<String, byte[]> blocks = new TreeMap<>();
        Matcher block = BLOCK.matcher(text);
        while (block.find()) {
            String label = block.group(1);
            try {
                byte[] bytes = Base64.getMimeDecoder().decode(block.group(2).replaceAll("\\\\[rn]", ""));
                ByteReader.require(blocks.put(label, bytes) == null, "there are two " + label + " blocks");
            } catch (IllegalArgumentException e) {
                throw new MalformedException("the " + label + " block is damaged");
            }
        }
        return blocks;
    }

    private static void append(StringBuilder text, String label, byte[] bytes) {
        text.append("-----BEGIN ").append(label).append("-----\n");
        text.append(Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes));
        text.append("\n-----END ").append(label).append("-----\n");
    }
}
