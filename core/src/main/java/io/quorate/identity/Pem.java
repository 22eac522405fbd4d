package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.membership.Genesis;
import io.quorate.membership.View;
import io.quorate.settings.Text;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An identity as text. Line ends and indentation do not matter, since secret stores and editors change them. */
public final class Pem {
    private static final int FORMAT = 1;
    private static final String SEAL = "QUORATE CREDENTIALS";
    private static final String KEY = "PRIVATE KEY";
    private static final String CERTIFICATE = "CERTIFICATE";
    private static final String VOTE_KEY = "QUORATE VOTE KEY";
    private static final String GENESIS = "QUORATE GENESIS";
    private static final String VIEW = "QUORATE VIEW";
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z ]{1,40})-----([^-]*+)-----END \\1-----");

    private Pem() {}

    public static Credentials encode(Identity identity) {
        Map<String, byte[]> blocks = new TreeMap<>();
        blocks.put(KEY, identity.key().getEncoded());
        blocks.put(CERTIFICATE, Identity.encoded(identity.certificate()));
        blocks.put(GENESIS, identity.genesis().toBytes());
        if (identity.voteKey().length > 0) {
            blocks.put(VOTE_KEY, identity.voteKey());
        }
        if (identity.view().number() > 0) {
            blocks.put(VIEW, identity.view().toBytes());
        }
        return Credentials.fromPem(
                "The private keys of Quorate's " + identity + ". Keep them secret.\n" + sealed(blocks));
    }

    /** The blocks, which are sorted by label, behind their seal. */
    static String sealed(Map<String, byte[]> blocks) {
        StringBuilder text = new StringBuilder();
        append(text, SEAL, seal(blocks));
        blocks.forEach((label, bytes) -> append(text, label, bytes));
        return text.toString();
    }

    /** Reads credentials; {@code origin} names them in an error. */
    public static Identity decode(Credentials credentials, String origin) {
        try {
            Map<String, byte[]> blocks = blocksOf(credentials.toPem());
            byte[] seal = need(blocks, SEAL);
            blocks.remove(SEAL);
            int format = new Source(ByteBuffer.wrap(seal)).getInt();
            Source.require(format == FORMAT, "format " + format + " is unknown; this release reads " + FORMAT);
            byte[] genesis = need(blocks, GENESIS);
            byte[] certificate = need(blocks, CERTIFICATE);
            byte[] key = need(blocks, KEY);
            Source.require(Arrays.equals(seal, seal(blocks)), "the text is damaged, or put together from several");
            Identity identity = new Identity(
                    Source.whole(genesis, Genesis::decode),
                    Identity.parse(certificate),
                    KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(key)),
                    blocks.getOrDefault(VOTE_KEY, new byte[0]));
            return blocks.containsKey(VIEW)
                    ? identity.startingFrom(Source.whole(need(blocks, VIEW), View::decode))
                    : identity;
        } catch (MalformedException | GeneralSecurityException e) {
            // The platform's parsers quote what they could not read.
            String why = Text.printable(String.valueOf(e.getMessage()));
            throw new ConfigurationException(origin + " cannot be used: " + why + ".", e);
        }
    }

    /** The format and a checksum. A damaged key would otherwise show only as handshakes that fail. */
    private static byte[] seal(Map<String, byte[]> blocks) {
        Digest checksum = Digest.of(
                sink -> blocks.forEach((label, bytes) -> sink.putString(label).putBytes(bytes)));
        Encodable seal = sink -> sink.putInt(FORMAT).put(checksum);
        return seal.toBytes();
    }

    private static Map<String, byte[]> blocksOf(String text) throws MalformedException {
        Map<String, byte[]> blocks = new TreeMap<>();
        Matcher block = BLOCK.matcher(text);
        while (block.find()) {
            String label = block.group(1);
            try {
                byte[] bytes = Base64.getMimeDecoder().decode(block.group(2).replaceAll("\\\\[rn]", ""));
                Source.require(blocks.put(label, bytes) == null, "there are two " + label + " blocks");
            } catch (IllegalArgumentException e) {
                throw new MalformedException("the " + label + " block is damaged");
            }
        }
        return blocks;
    }

    private static byte[] need(Map<String, byte[]> blocks, String label) throws MalformedException {
        byte[] bytes = blocks.get(label);
        if (bytes == null) {
            throw new MalformedException("there is no complete " + label + " block");
        }
        return bytes;
    }

    private static void append(StringBuilder text, String label, byte[] bytes) {
        text.append("-----BEGIN ").append(label).append("-----\n");
        text.append(Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes));
        text.append("\n-----END ").append(label).append("-----\n");
    }
}
