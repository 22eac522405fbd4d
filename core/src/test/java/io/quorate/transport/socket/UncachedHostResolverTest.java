package io.quorate.transport.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UncachedHostResolverTest {
    private static final String NAME = "quorate-0.invalid";
    private static final InetAddress OLD = NetUtil.createInetAddressFromIpAddressString("127.0.0.2");
    private static final InetAddress NEW = NetUtil.createInetAddressFromIpAddressString("127.0.0.3");

    private final Map<String, InetAddress> nameServer = new HashMap<>();
    private final Map<String, Optional<InetAddress>> jvmCache = new HashMap<>();
    private long nowMillis = -1000;

    /** Like the JVM's resolver, it remembers answers and failures by spelling, and its name server ignores case. */
    private InetAddress[] cached(String host) throws UnknownHostException {
        return new InetAddress[] {
            jvmCache.computeIfAbsent(host, name -> Optional.ofNullable(nameServer.get(name.toLowerCase(Locale.ROOT))))
                    .orElseThrow(() -> new UnknownHostException(host))
        };
    }

    @Test
    void aNameIsFollowedWhateverTheJvmRemembers(@TempDir Path scratch) throws Exception {
        UncachedHostResolver resolver =
                new UncachedHostResolver(scratch.resolve("absent"), this::cached, () -> nowMillis);
        assertThatThrownBy(() -> resolver.resolve(NAME)).isInstanceOf(UnknownHostException.class);
        for (int move = 0; move < 400; move++) {
            InetAddress address = move % 3 == 0 ? OLD : NEW;
            nameServer.put(NAME, address);
            nowMillis += 100;
            assertThat(resolver.resolve(NAME)).containsExactly(address);
        }
    }

    @Test
    void thoseWhoAskTogetherShareOneQuestion(@TempDir Path scratch) throws Exception {
        UncachedHostResolver resolver =
                new UncachedHostResolver(scratch.resolve("absent"), this::cached, () -> nowMillis);
        nameServer.put(NAME, OLD);
        for (int i = 0; i < 100; i++, nowMillis++) {
            assertThat(resolver.resolve(NAME)).containsExactly(OLD);
        }
        assertThat(jvmCache).hasSize(1);
    }

    @Test
    void theHostsFileIsReadAfresh(@TempDir Path scratch) throws Exception {
        Path hosts = Files.writeString(scratch.resolve("hosts"), "127.0.0.2 r0\n");
        UncachedHostResolver resolver = new UncachedHostResolver(hosts, this::cached, () -> nowMillis);
        nameServer.put("r0", OLD);
        assertThat(resolver.resolve("r0")).containsExactly(OLD);
        Files.writeString(hosts, "# 127.0.0.2 r0\n\nnonsense r0\n127.0.0.2 r00 # r0\n 127.0.0.3\tother R0\n");
        assertThat(resolver.resolve("r0")).containsExactly(NEW);
    }

    @Test
    void aResolverThatKnowsOnlyTheWrittenSpellingStillServes(@TempDir Path scratch) throws Exception {
        jvmCache.put(NAME, Optional.of(OLD));
        assertThat(new UncachedHostResolver(scratch.resolve("absent"), this::cached, () -> 12_345).resolve(NAME))
                .containsExactly(OLD);
    }
}
