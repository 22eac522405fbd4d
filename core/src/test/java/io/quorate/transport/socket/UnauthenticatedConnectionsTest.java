package io.quorate.transport.socket;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import org.junit.jupiter.api.Test;

class UnauthenticatedConnectionsTest {
    private final UnauthenticatedConnections<String> unauthenticated = new UnauthenticatedConnections<>();

    private void add(String name, String address, boolean heard) {
        unauthenticated.add(name, NetUtil.createInetAddressFromIpAddressString(address));
        if (heard) {
            unauthenticated.onHeard(name);
        }
    }

    @Test
    void aFloodFromOneHostEvictsOnlyItself() {
        add("peer", "2001:db8:1::1", false);
        add("flood", "2001:db8:2::ffff", true);
        for (int i = 0; i < 100; i++) {
            add("flood " + i, "2001:db8:2::" + i, i % 2 == 0);
            assertThat(unauthenticated.evict()).startsWith("flood");
        }
    }

    @Test
    void silentConnectionsNeverDisplaceAHandshakeFromTheSameAddress() {
        add("client", "127.0.0.1", true);
        for (int i = 0; i < 100; i++) {
            add("silent " + i, "127.0.0.1", false);
            assertThat(unauthenticated.evict()).isEqualTo("silent " + i);
        }
    }

    @Test
    void stalledHandshakesNeverDisplaceANewcomer() {
        add("first", "127.0.0.1", true);
        add("second", "127.0.0.1", true);
        add("newcomer", "127.0.0.1", false);
        assertThat(unauthenticated.evict()).isEqualTo("first");
    }
}
