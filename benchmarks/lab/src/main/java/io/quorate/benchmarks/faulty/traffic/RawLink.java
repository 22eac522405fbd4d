package io.quorate.benchmarks.faulty.traffic;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.concurrent.atomic.LongAdder;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * A blocking TLS connection to one replica on loopback, which writes whatever frames it is given. It has none of the
 * client library's limits, so writing blocks only when the replica stops reading.
 */
final class RawLink implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    private static final int HELLO_MARK = 0x51524154;

    /** A longer frame is never a vote, a position or the digest of a result. */
    private static final int SMALL_BYTES = 8192;

    /**
     * The kind of connection. The hello message carries the constant's ordinal, so the order must match the real
     * transport's.
     */
    enum Purpose {
        ORDERING,
        BULK,
        CLIENT
    }

    /** The socket beneath TLS. */
    private final Socket socket;

    private final DataInputStream in;
    private final DataOutputStream out;

    RawLink(PartyIdentity identity, Member replica, Purpose purpose) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), replica.port());
        try {
            socket.setTcpNoDelay(true);
            Socket secure =
                    tls(identity, replica).getSocketFactory().createSocket(socket, LOOPBACK, replica.port(), true);
            in = new DataInputStream(new BufferedInputStream(secure.getInputStream()));
            out = new DataOutputStream(new BufferedOutputStream(secure.getOutputStream(), 16 << 10));
            Encodable hello = writer -> writer.putInt(HELLO_MARK)
                    .putInt(Message.FORMAT)
                    .put(identity.genesis().id())
                    .putEnum(purpose);
            write(hello.toBytes());
            flush();
            in.skipNBytes(in.readInt());
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    static void requireLoopback(PartyIdentity identity) {
        for (Member member : identity.genesis().view().members()) {
            if (!member.host().equals(LOOPBACK)) {
                throw new IllegalArgumentException("A faulty party runs only against a cluster on " + LOOPBACK + ".");
            }
        }
    }

    static byte[] frame(Message message) {
        return MessageCodec.of(message).toBytes();
    }

    void write(byte[] frame) throws IOException {
        out.writeInt(frame.length);
        out.write(frame);
    }

    /** Begins a frame, whose content is to follow through {@link #writeZeros}. */
    void writeLength(int length) throws IOException {
        out.writeInt(length);
    }

    void writeZeros(int count) throws IOException {
        byte[] zeros = new byte[Math.min(count, 64 << 10)];
        for (int left = count; left > 0; left -= zeros.length) {
            out.write(zeros, 0, Math.min(left, zeros.length));
        }
    }

    void flush() throws IOException {
        out.flush();
    }

    /** The next message, past any heartbeats. */
    Message read() throws IOException, MalformedException {
        int length = in.readInt();
        while (length == 0) {
            length = in.readInt();
        }
        return decode(length);
    }

    /** The next frame's message, or null if the frame is a heartbeat or large. A large one is skipped. */
    @Nullable
    Message readIfSmall() throws IOException, MalformedException {
        int length = in.readInt();
        if (length == 0 || length > SMALL_BYTES) {
            in.skipNBytes(length);
            return null;
        }
        return decode(length);
    }

    /** Throws away all that arrives until the connection ends, without spending the time to decrypt it. */
    void discardInput(LongAdder discardedBytes) throws IOException {
        byte[] buffer = new byte[64 << 10];
        InputStream encrypted = socket.getInputStream();
        for (int count = encrypted.read(buffer); count >= 0; count = encrypted.read(buffer)) {
            discardedBytes.add(count);
        }
    }

    private Message decode(int length) throws IOException, MalformedException {
        byte[] frame = new byte[length];
        in.readFully(frame);
        return MessageCodec.decode(ByteBuffer.wrap(frame));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private static SSLContext tls(PartyIdentity identity, Member replica) throws IOException {
        try {
            char[] password = {};
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, password);
            store.setKeyEntry("own", identity.key(), password, new Certificate[] {identity.certificate()});
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, password);
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(keys.getKeyManagers(), new TrustManager[] {new Pinned(replica)}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("TLS cannot be set up with these credentials", e);
        }
    }

    private record Pinned(Member replica) implements X509TrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            if (!PartyIdentity.linkKey(chain[0]).equals(replica.linkKey())) {
                throw new CertificateException("This is not replica " + replica.id());
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            throw new CertificateException("A client accepts no connections");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
