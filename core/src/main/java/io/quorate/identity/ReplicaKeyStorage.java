package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.atomicfiles.OwnerOnlyFiles;
import io.quorate.text.DecodedText;
import io.quorate.text.TextFile;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.interfaces.EdECPrivateKey;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Creates and loads the private keys of a replica that makes its own, so that they never leave its host. They are kept
 * in a PEM file or in a Java key store.
 */
public final class ReplicaKeyStorage {
    private static final String LINK_ALIAS = "quorate-link";
    private static final String VOTE_ALIAS = "quorate-vote";

    private ReplicaKeyStorage() {}

    /** Reads the keys. If a password file is given, {@code file} must be a key store, and otherwise PEM text. */
    public static ReplicaKeyPairs read(Path file, @Nullable Path passwordFile) {
        String text = DecodedText.decode(TextFile.readBytes(file));
        if (passwordFile == null) {
            if (text.contains("\0") || DecodedText.hasInvalidBytes(text)) {
                throw new ConfigurationException(file
                        + " is not text. If it is a key store, it needs a password file. Otherwise save it as UTF-8.");
            }
            return ReplicaKeysPem.privateKeys(text, file.toString());
        }
        if (text.contains(ReplicaKeysPem.SEAL)) {
            throw new ConfigurationException(file + " is no key store, so it takes no password file.");
        }
        String firstLine = TextFile.read(passwordFile).lines().findFirst().orElse("");
        char[] password =
                TextFile.requireValid(firstLine, passwordFile.toString()).toCharArray();
        try {
            return from(KeyStore.getInstance(file.toFile(), password), password);
        } catch (IOException | GeneralSecurityException e) {
            throw PemBlocks.unusable("The key store " + file, e);
        }
    }

    /** Makes keys, and a new file that only its owner may read. */
    public static ReplicaKeyPairs create(Path file) {
        ReplicaKeyPairs keys = ReplicaKeyPairs.fresh();
        try {
            Path parent = file.toAbsolutePath().getParent();
            if (parent != null) {
                OwnerOnlyFiles.createDirectories(parent);
            }
            SecretFile.create(file, ReplicaKeysPem.encode(keys));
        } catch (IOException e) {
            throw new ConfigurationException(file + " cannot be written: " + e, e);
        }
        return keys;
    }

    public static ReplicaKeyPairs from(KeyStore store, char[] password) {
        try {
            Key link = key(store, LINK_ALIAS, password);
            Key vote = key(store, VOTE_ALIAS, password);
            Certificate certificate = store.getCertificate(LINK_ALIAS);
            PublicKey publicLink = certificate == null ? null : certificate.getPublicKey();
            if (publicLink == null || !CertificateIssuer.isP256(publicLink)) {
                throw new KeyStoreException(LINK_ALIAS + " is not an EC key on the curve secp256r1");
            }
            if (!(vote instanceof EdECPrivateKey edwards
                    && edwards.getParams().getName().equals("Ed25519"))) {
                throw new KeyStoreException(VOTE_ALIAS + " is not an Ed25519 key");
            }
            Optional<byte[]> seed = edwards.getBytes();
            if (link.getEncoded() == null || seed.isEmpty()) {
                throw new KeyStoreException("it does not give its keys out, and a replica signs too often to ask it");
            }
            return ReplicaKeyPairs.of(publicLink, CredentialsPem.privateKey(link.getEncoded()), seed.get());
        } catch (GeneralSecurityException e) {
            throw PemBlocks.unusable("The key store", e);
        }
    }

    private static Key key(KeyStore store, String alias, char[] password) throws GeneralSecurityException {
        Key key = store.getKey(alias, password);
        if (key == null) {
            throw new KeyStoreException("it has no private key with the alias " + alias);
        }
        return key;
    }
}
