package io.quorate.benchmarks.wan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DelayingProxyTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @Test
    void jitterReordersNothingAndASilencedConnectionNeverCarriesAgain() throws IOException {
        Random random = new Random(1);
        LongSupplier delay = () -> LinkJitter.ROUGH.delayNanos(4, random);
        byte[] bytes = new byte[30_000];
        random.nextBytes(bytes);
        try (ServerSocket server = new ServerSocket(0, 8, LOOPBACK);
                DelayingProxy link = new DelayingProxy(
                        new InetSocketAddress(LOOPBACK, 0),
                        new InetSocketAddress(LOOPBACK, server.getLocalPort()),
                        delay,
                        delay);
                Socket old = new Socket(LOOPBACK, link.port());
                Socket oldEnd = server.accept()) {
            for (int at = 0; at < bytes.length; at += 100) {
                old.getOutputStream().write(bytes, at, 100);
            }
            assertThat(oldEnd.getInputStream().readNBytes(bytes.length)).isEqualTo(bytes);

            link.setSilent(true);
            link.setSilent(false);
            old.getOutputStream().write(1);
            try (Socket fresh = new Socket(LOOPBACK, link.port());
                    Socket freshEnd = server.accept()) {
                fresh.getOutputStream().write(2);
                assertThat(freshEnd.getInputStream().read()).isEqualTo(2);
            }
            assertThat(oldEnd.getInputStream().available()).isZero();
        }
    }
}
