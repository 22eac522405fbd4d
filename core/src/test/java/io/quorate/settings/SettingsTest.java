package io.quorate.settings;

import static io.quorate.settings.Setting.Scope.BOTH;
import static io.quorate.settings.Setting.Scope.CLIENT;
import static io.quorate.settings.Setting.Scope.REPLICA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ConfigurationException;
import io.quorate.host.ReplicaSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final Settings NONE = Settings.none(BOTH);

    @TempDir
    Path directory;

    private Settings read(String text, Charset charset) throws IOException {
        Files.write(directory.resolve("quorate.properties"), text.getBytes(charset));
        return SettingsFile.read(directory, REPLICA);
    }

    @Test
    void nothingGivenMeansTheDefaults() {
        ReplicaSettings settings = SettingsFile.read(directory, REPLICA).forReplica();

        assertThat(settings.withHeap(ReplicaSettings.DEFAULTS.ownHeap())).isEqualTo(ReplicaSettings.DEFAULTS);
        assertThat(settings.heap().heapBytes()).isEqualTo(Runtime.getRuntime().maxMemory());
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsAFileAsPeopleSaveIt(String charset) throws IOException {
        String text = "# caf\u00e9\r\n\r\n  LOG.Mode = Unsynced \r\nlog.dir: disk\\new\\t\u00e9\r"
                + "request.max-bytes\t\"2 MiB\"\nleader.timeout=\u00a03s # slow links\nrequest.max-bytes=2097152";
        for (String mark : charset.equals("UTF-8") ? List.of("", "\uFEFF") : List.of("\uFEFF")) {
            Settings settings = read(mark + text, Charset.forName(charset));
            assertThat(settings.get(SettingCatalog.LOG_MODE)).isEqualTo(LogMode.UNSYNCED);
            assertThat(settings.get(SettingCatalog.LOG_DIR)).isEqualTo(Path.of("disk", "new", "t\u00e9"));
            assertThat(settings.get(SettingCatalog.REQUEST_MAX_BYTES)).isEqualTo(2 << 20);
            assertThat(settings.forReplica().timeoutMillis()).isEqualTo(3000);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
    void utf16WithoutAByteOrderMarkIsRefusedWithTheFix(String charset) {
        assertThatThrownBy(() -> read("# comment\nlog.mode=memory", Charset.forName(charset)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("quorate.properties", "byte order mark", "save the file as UTF-8");
    }

    @Test
    void aValueThatLooksEscapedIsWrittenInQuotesAndReadsBack() throws IOException {
        SettingsFile.write(directory, REPLICA, NONE.with("service.classpath", "a\\:b"));
        assertThat(SettingsFile.read(directory, REPLICA).text("service.classpath"))
                .contains("a\\:b");
    }

    @Test
    void theEscapesOfJavaPropertiesAreRefusedWithTheFix() throws IOException {
        Properties properties = new Properties();
        properties.setProperty("listen", "127.0.0.1:9000");
        try (OutputStream out = Files.newOutputStream(directory.resolve("quorate.properties"))) {
            properties.store(out, "generated");
        }
        assertThatThrownBy(() -> SettingsFile.read(directory, REPLICA))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("line 3", "Remove the added backslashes");
    }

    @Test
    void anotherEncodingIsRefusedOnlyWhereItMatters() throws IOException {
        assertThat(read("# caf\u00e9\nlog.mode=memory", StandardCharsets.ISO_8859_1)
                        .memoryOnly())
                .isTrue();
        assertThatThrownBy(() -> read("log.dir=caf\u00e9", StandardCharsets.ISO_8859_1))
                .hasMessageContainingAll("line 1", "UTF-8");
    }

    @Test
    void twoValuesForOneKeyNameBothLines() {
        assertThatThrownBy(() -> read("log.mode=sync\n\nLog.Mode=memory", UTF_8))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("quorate.properties", "line 3", "line 1", "log.mode");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a #\"# b", "a\u00a0b", "a\uFFFDb", "a\uD800b"})
    void aValueThatWouldReadBackAsAnotherIsNotWritten(String value) {
        assertThatThrownBy(() -> SettingsFile.write(directory, REPLICA, NONE.with("service", value)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("read back");
    }

    @Test
    void anUnknownFormatIsRefused() {
        assertThatThrownBy(() -> read("format=2", UTF_8)).hasMessageContaining("Format 2 is unknown");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "log.mod | sync | nearest is log.mode",
                "request_max_bytes | 1MiB | nearest is request.max-bytes",
                "log.mode | fast | sync, unsynced, memory",
                "request.max-bytes | 1023 | from 1KiB to 256MiB",
                "request.max-bytes | 99999999999999999999999 | from 1KiB to 256MiB",
                "request.max-bytes | 16,777 | a size",
                "checkpoint.period | 10.000 | a whole number",
                "checkpoint.period | -1 | a whole number",
                "leader.timeout | 1000 | with its unit",
                "listen | 11000 | HOST:PORT",
                "listen | host:70000 | HOST:PORT",
                "log.dir | ~/log | in full",
                "requests.signed | '' | needs a value"
            })
    void aBadSettingIsRefusedWithItsCause(String key, String value, String message) {
        assertThatThrownBy(() -> NONE.with(key, value))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"16MiB,16777216", "16m,16777216", "16 MB,16000000", "1.5KiB,1536", "16_777_216,16777216"})
    void readsSizes(String text, int bytes) {
        assertThat(NONE.with("request.max-bytes", text).get(SettingCatalog.REQUEST_MAX_BYTES))
                .isEqualTo(bytes);
    }

    @Test
    void memoryModeCheckpointsSoonerAndTakesNoDirectories() {
        Settings memory = NONE.with("log.mode", "memory");
        assertThat(LongStream.of(0, 1000 << 20, 1025 << 20)
                        .map(memory.forReplica().checkpointing()::periodBytes))
                .containsExactly(64L << 20, 1L << 30, 2L << 30);
        assertThatThrownBy(() -> memory.with("checkpoint.dir", "elsewhere").consistent())
                .hasMessageContainingAll("checkpoint.dir", "log.mode=memory");
    }

    @Test
    void eachSettingIsWrittenWhereItBelongsAndRefusedElsewhere() throws IOException {
        Settings all = NONE.with("session.timeout", "1h")
                .with("request.max-bytes", "1MiB")
                .with("service.classpath", "C:\\jars #2\\a.jar");
        SettingsFile.write(directory, REPLICA, all);
        Settings replica = SettingsFile.read(directory, REPLICA);
        assertThat(replica.text("service.classpath")).contains("C:\\jars #2\\a.jar");
        assertThat(replica.text("request.max-bytes")).contains("1MiB");
        assertThat(replica.text("session.timeout")).isEmpty();
        assertThatThrownBy(() -> SettingsFile.read(directory, CLIENT)).hasMessageContaining("setting for a replica");
    }

    @Test
    void aNewcomerInheritsPortsAndOutsideDirectoriesOnlyOnAHostOfItsOwn() {
        Settings model = Settings.none(Setting.Scope.REPLICA)
                .with("listen", "10.0.0.1:11000")
                .with("http.listen", "[::]:8080")
                .with("log.dir", "../log");

        Settings alone = model.sharedWith("db5", true);
        assertThat(alone.text("listen")).contains("db5:11000");
        assertThat(alone.text("http.listen")).contains("[::]:8080");
        assertThat(alone.text("log.dir")).contains("../log");
        Settings beside = model.sharedWith("db5", false);
        assertThat(beside.text("listen")).contains("db5");
        assertThat(beside.text("http.listen")).contains("[::]");
        assertThat(beside.text("log.dir")).isEmpty();
    }

    @Test
    void theManualListsEverySetting() throws IOException {
        String manual = Files.readString(Path.of("..", "docs", "reference", "settings.md"));
        assertThat(SettingCatalog.ALL)
                .allSatisfy(setting -> assertThat(manual).contains("| `" + setting.name() + "` |"));
    }

    @Property(seed = "1", tries = 300)
    void anyValueIsAcceptedOrRefusedByName(@ForAll @StringLength(max = 12) String value) {
        for (Setting<?> setting : SettingCatalog.ALL) {
            try {
                assertThat(NONE.with(setting.name(), value).get(setting)).isNotNull();
            } catch (ConfigurationException e) {
                assertThat(e).hasMessageContaining(setting.name());
            }
        }
    }
}
