package io.quorate.benchmarks.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class GatedProxyTest {
    @Test
    void aShutGateHoldsOneDirectionUntilItOpensAndSeveringEndsTheConnection() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        LinkGate forth = new LinkGate();
        forth.setShut(true);
        try (ServerSocket server = new ServerSocket(0, 1, loopback);
                GatedProxy proxy = new GatedProxy(
                        new InetSocketAddress(loopback, 0),
                        new InetSocketAddress(loopback, server.getLocalPort()),
                        forth,
                        new LinkGate());
                Socket caller = new Socket(loopback, proxy.port());
                Socket callee = server.accept()) {
            caller.getOutputStream().write(1);
            for (int i = 0; i < 100; i++) {
                callee.getOutputStream().write(i);
                assertThat(caller.getInputStream().read()).isEqualTo(i);
            }
            assertThat(callee.getInputStream().available()).isZero();

            forth.setShut(false);
            assertThat(callee.getInputStream().read()).isEqualTo(1);

            proxy.sever();
            assertThat(caller.getInputStream().read()).isEqualTo(-1);
            assertThat(callee.getInputStream().read()).isEqualTo(-1);
        }
    }
}
