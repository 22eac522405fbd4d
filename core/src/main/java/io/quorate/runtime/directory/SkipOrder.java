package io.quorate.runtime.directory;

import io.quorate.ConfigurationException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.identity.CertificateVerifier;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Genesis;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;

/**
 * An order, signed by the administrator, that no replica is to execute the request at one position. It is the remedy
 * for a request that stops every replica. It is stored as {@code POSITION.skip} in the replica's directory and not with
 * the log, so that it survives when the data is wiped.
 */
public record SkipOrder(Digest clusterId, long position, byte[] signature) {
    private static final SmallFileFormat FILE = new SmallFileFormat(0x51534b50, 1); // "QSKP"
    private static final int MOST = 10_000;

    public static SkipOrder sign(PartyIdentity authority, long position) {
        Digest clusterId = authority.genesis().id();
        return new SkipOrder(clusterId, position, authority.signer().sign(message(clusterId, position)));
    }

    /**
     * Returns the positions that the orders in a directory name.
     *
     * @throws ConfigurationException if an order is damaged, or was not signed by this cluster's administrator
     */
    public static Set<Long> positionsIn(Path directory, Genesis genesis) {
        Set<Long> positions = new TreeSet<>();
        if (!Files.isDirectory(directory)) {
            return positions;
        }
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*.skip")) {
            for (Path file : files) {
                positions.add(read(file, genesis).position);
                if (positions.size() > MOST) {
                    throw new ConfigurationException(directory + " holds more than " + MOST + " orders to skip.");
                }
            }
        } catch (IOException e) {
            throw new ConfigurationException("The orders to skip in " + directory + " cannot be read: " + e, e);
        }
        return positions;
    }

    public static void copy(Path from, Path to, Genesis genesis) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(from, "*.skip")) {
            for (Path file : files) {
                read(file, genesis).writeTo(to);
            }
        }
    }

    public Path writeTo(Path directory) throws IOException {
        Path file = directory.resolve(position + ".skip");
        FILE.write(file, writer -> writer.put(clusterId).putLong(position).putBytes(signature));
        return file;
    }

    private static SkipOrder read(Path file, Genesis genesis) throws IOException {
        try {
            SkipOrder order = FILE.read(
                    file, reader -> new SkipOrder(Digest.decode(reader), reader.getNatural(), reader.getBytes(255)));
            ByteReader.require(
                    order.clusterId.equals(genesis.id()),
                    "it is for another cluster, " + order.clusterId + ", not for " + genesis.id());
            ByteReader.require(
                    new CertificateVerifier(genesis).signed(message(order.clusterId, order.position), order.signature),
                    "this cluster's administrator did not sign it");
            return order;
        } catch (MalformedException e) {
            throw new ConfigurationException(
                    "The order " + file + " is refused: " + e.getMessage() + ". Remove it, or copy it afresh.", e);
        }
    }

    /**
     * The bytes that are signed. They start with the file's magic number, so that no other signature of the authority
     * can pass for a skip order.
     */
    private static byte[] message(Digest clusterId, long position) {
        return FILE.encode(writer -> writer.put(clusterId).putLong(position));
    }
}
