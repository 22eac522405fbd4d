package io.quorate.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
@Tag("acceptance")
class CommandsTest {
    private static final List<List<String>> NOTHING = List.of(List.of("true"));

    @TempDir
    Path scratch;

    @Test
    void argumentsReachTheProgramAsTheyAre() throws Exception {
        Path directory = Files.createDirectory(scratch.resolve("a b; touch $HOME `x` {id}"));
        Provisioner commands = Provisioner.commands(
                List.of("printf", "noise\\n [::1]:1100{id} \\r\\n\\n"),
                List.of(List.of("touch", "{directory}/{id}@{host}:{port}"), List.of("touch", "{directory}/{other}")),
                NOTHING,
                Duration.ofMinutes(1));

        InetSocketAddress address = commands.place(4, List.of());
        commands.start(new Site(4, address.getHostString(), address.getPort(), directory));

        assertThat(directory.resolve("4@::1:11004")).exists();
        assertThat(directory.resolve("{other}")).exists();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "host", "host:0", "host:70000", "-oProxyCommand=x:22", "a;b:22", "a b:22"})
    void aPlaceThatIsNoAddressIsRefused(String printed) {
        Provisioner commands =
                Provisioner.commands(List.of("printf", "%s", printed), NOTHING, NOTHING, Duration.ofMinutes(1));
        assertThatThrownBy(() -> commands.place(4, List.of())).hasMessageContaining("must print HOST:PORT");
    }

    @Test
    void aCommandThatFailsOrHangsSaysSoAndEndsTheSequence() {
        Site site = new Site(4, "host", 1, scratch);
        List<List<String>> failing = List.of(List.of("ls", "{directory}/absent"), List.of("touch", "{directory}/ran"));
        assertThatThrownBy(() -> Provisioner.commands(List.of("true"), failing, NOTHING, Duration.ofMinutes(1))
                        .start(site))
                .hasMessageContaining("exited with");
        assertThat(scratch).isEmptyDirectory();

        List<List<String>> hanging = List.of(List.of("sleep", "600"));
        assertThatThrownBy(() -> Provisioner.commands(List.of("true"), NOTHING, hanging, Duration.ofMillis(50))
                        .stop(site))
                .hasMessageContaining("did not end");
    }
}
