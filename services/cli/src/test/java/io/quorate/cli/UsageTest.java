package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.cli.invocation.GlobalOptions;
import io.quorate.cli.io.ArgumentConverters;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.ResultOutput;
import io.quorate.cli.io.ShellWords;
import io.quorate.cli.io.TerminalText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** What the command does without a cluster. */
class UsageTest {
    @TempDir
    Path scratch;

    @Test
    void everyCommandHasHelpWithAnExample() {
        assertHelp(new CommandLine(new QuorateCommand(new GlobalOptions())));
    }

    private static void assertHelp(CommandLine command) {
        String words = (command.getCommandSpec().qualifiedName() + " --help").substring("quorate ".length());
        assertThat(Run.of(words.split(" ")).succeeds().out()).contains("Example:", "--cluster");
        command.getSubcommands().values().forEach(UsageTest::assertHelp);
    }

    @Test
    void wrongUsageNamesItsCause() {
        Run.of().fails(2, "command is missing");
        Run.of("staus").fails(2, "staus", "status");
        Run.of("kv", "gte").fails(2, "gte", "put, get");
        Run.of("kv", "add", "k", "many").fails(2, "'many' is not a whole number");
        Run.of("kv", "put", "k", "v", "--lease", "30s").fails(2, "--lease", "'30s' is not a whole number");
        Run.of("init", "--replicas", "4294967300").fails(2, "--replicas", "not within");
        Run.of("kv", "put", "k").fails(2, "VALUE or --file");
        Run.of("kv", "put", "k", "\uFFFD").fails(2, "not valid UTF-8");
        Run.of("status", "--timeout", "soon").fails(2, "soon");
        Run.of("bench", "--clients", "0").fails(2, "--clients");
    }

    @Test
    void globalOptionsGoBeforeBetweenOrAfter() {
        String missing = scratch.resolve("missing").toString();
        for (Run run : List.of(
                Run.of("--cluster", missing, "--json", "kv", "get", "k"),
                Run.of("kv", "--cluster", missing, "get", "--json", "k"),
                Run.of("--json", "kv", "get", "k", "--cluster=" + missing))) {
            assertThat(run.fails(2, missing).json().get("error").asText()).isEqualTo("invalid");
        }
        assertThat(Run.of("status", "--cluster", missing, "--verbose").err()).contains("\tat ");
    }

    @Test
    void anIdentityIsANameUnderClients() {
        Run.of("status", "--cluster", scratch.toString(), "--as", "ann").fails(2, "clients/ann");
        Run.of("status", "--cluster", scratch.toString(), "--as", "../admin").fails(2, "not a path");
    }

    @Test
    void aBadDescriptionMakesNothing() {
        String cluster = scratch.resolve("cluster").toString();
        Run.of("init", "--cluster", cluster, "--service", "no.Such").fails(2, "no.Such");
        Run.of("init", "--cluster", cluster, "--service", "java.lang.String").fails(2, "implement");
        Run.of("up", "--cluster", cluster, "--base-port", "65530").fails(2, "--base-port");
        Run.of("up", "--cluster", cluster, "--replicas", "4", "--hosts", "a,b").fails(2, "--hosts");
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void aStalePidIsNeverSignalled() throws IOException {
        Path replica = Files.createDirectories(scratch.resolve("replica-0"));
        Files.writeString(
                replica.resolve("replica.pid"), ProcessHandle.current().pid() + "\n");
        Run down = Run.of("down", "--cluster", scratch.toString(), "--json").succeeds();
        assertThat(down.json().get("stopped")).isEmpty();
    }

    @Test
    void timesTakeUnitsAndFractions() {
        assertThat(Stream.of("250ms", "1.5s", "2", "3M", "1h")
                        .map(new ArgumentConverters.ShortDuration()::convert)
                        .map(Duration::toMillis))
                .containsExactly(250L, 1500L, 2000L, 180_000L, 3_600_000L);
    }

    @Test
    void linesSplitAsInAPosixShell() {
        assertThat(ShellWords.split(" a\t'b \\c'\"d \\\" \\n $e\" '' f\\ g h#i # comment"))
                .containsExactly("a", "b \\cd \" \\n $e", "", "f g", "h#i");
        assertThatThrownBy(() -> ShellWords.split("a 'b")).hasMessageContaining("not closed");
    }

    @Test
    void listedBytesCannotSteerATerminal() {
        assertThat(TerminalText.escape(new byte[] {'a', '\n', 27, '\\', (byte) 0xff, (byte) 0xc3, (byte) 0xa9}))
                .isEqualTo("a\\n\\u001b\\\\\\xffé");
    }

    @Test
    void aListThatFailsHalfwayStillEndsAsOneObjectThatSaysSo() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ResultOutput out = new ResultOutput(bytes);
        Iterable<Integer> failing = () -> Stream.of(1, 0).map(n -> 1 / n).iterator();
        assertThatThrownBy(
                        () -> out.json(new JsonObject().with("value", failing).with("ok", true)))
                .isInstanceOf(ArithmeticException.class);
        out.failure(new JsonObject().with("ok", false));
        assertThat(bytes.toString(UTF_8)).isEqualTo("{\"value\":[1],\"ok\":false}\n");
    }

    @Test
    void completionOffersTheBundledServices() {
        assertThat(Run.of("completion").succeeds().out()).contains("\"kv\" \"tuples\" \"sql\" \"echo\"");
    }
}
