package io.quorate.benchmarks.faulty;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.identity.Identity;
import io.quorate.membership.Member;
import io.quorate.message.Frames;
import io.quorate.message.Message;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** A client's connection to one replica, with no limit of its own: writing blocks only when the replica stops reading. */
final class RawLink implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    private static final int HELLO_MARK = 0x51524154;
    private static final int CLIENT_PURPOSE = 2;

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;

    RawLink(Identity identity, Member replica) throws IOException {
        socket = tls(identity, replica).getSocketFactory().createSocket(LOOPBACK, replica.port());
        try {
            socket.setTcpNoDelay(true);
            in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 16 << 10));
            Encodable hello = sink -> sink.putInt(HELLO_MARK)
                    .putInt(Message.FORMAT)
                    .put(identity.genesis().id())
                    .putByte(CLIENT_PURPOSE);
            write(hello.toBytes());
            flush();
            in.skipNBytes(in.readInt());
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    static byte[] frame(Message message) {
        return Frames.of(message).toBytes();
    }

    void write(byte[] frame) throws IOException {
        out.writeInt(frame.length);
        out.write(frame);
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
        byte[] frame = new byte[length];
        in.readFully(frame);
        return Frames.decode(ByteBuffer.wrap(frame));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private static SSLContext tls(Identity identity, Member replica) throws IOException {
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
            if (!Identity.linkKey(chain[0]).equals(replica.linkKey())) {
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
