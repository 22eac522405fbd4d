package io.quorate.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.quorate.ConfigurationException;
import io.quorate.fuzz.FuzzTempFiles;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.text.UntrustedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The settings file, and each setting's value with its units, addresses and paths.
 *
 * <p>What is read must survive being written and read again, and a refusal must be one printable line. A settings file
 * may allocate 16 KiB for each byte, since Jazzer's own tracing of text takes most of that.
 */
public final class SettingsFormats {
    private static final long FIXED_BYTES = 2 << 20;

    /** Reading text allocates some twenty times as much under Jazzer's hooks as without them. */
    private static final long FILE_BYTES_PER_BYTE = 16 << 10;

    private static final List<String> LINES = List.of(
            "service = \"a.b # c\"  # quoted",
            "service.classpath = C:\\x",
            "listen = [::1%lo]:11000",
            "log.mode: Unsynced",
            "log.dir = ../fast disk\\log # trailing",
            "checkpoint.period = 1_000",
            "checkpoint.period-bytes = 1.5 GiB",
            "checkpoint.stagger = off",
            "transfer.rate = 20MB/s",
            "transfer.senders = one",
            "request.max-bytes = 65536",
            "leader.timeout = 2 seconds",
            "session.timeout = 1h");

    private SettingsFormats() {}

    public static FuzzedFormat file() throws IOException {
        Path file = FuzzTempFiles.file("quorate.properties");
        String text = "# A comment\r\nformat=1\n" + String.join("\n", LINES) + "\nlisten=[::1%lo]:11000\n";
        List<byte[]> samples = Stream.concat(
                        Stream.of(
                                text.getBytes(UTF_8),
                                "session.timeout=1h\n".repeat(200).getBytes(UTF_8),
                                LINES.get(0).getBytes(UTF_16),
                                ("\uFEFF" + LINES.get(1)).getBytes(UTF_16LE)),
                        LINES.stream().map(line -> line.getBytes(UTF_8)))
                .toList();
        return new FuzzedFormat(
                "settings file", input -> acceptsFile(file, input), samples, FIXED_BYTES, FILE_BYTES_PER_BYTE);
    }

    /** The first byte picks the setting, and the rest is its value, as a builder would be given it. */
    public static FuzzedFormat value() {
        List<byte[]> samples = new ArrayList<>();
        for (int i = 0; i < SettingCatalog.ALL.size(); i++) {
            for (String value :
                    List.of("host.test:80", "[::1]", ":1", "1.25MiB", "1_500", "90s", "sync", "one", "true")) {
                byte[] sample = ((char) i + value).getBytes(UTF_8);
                if (acceptsValue(sample)) {
                    samples.add(sample);
                }
            }
        }
        return new FuzzedFormat("setting", SettingsFormats::acceptsValue, samples, FIXED_BYTES);
    }

    /** A refusal must be one line that is safe to print. */
    public static boolean refused(ConfigurationException refusal) {
        assertEquals(UntrustedText.printable(refusal.getMessage()), refusal.getMessage());
        return false;
    }

    private static boolean acceptsFile(Path file, byte[] input) throws IOException {
        Files.write(file, input);
        Settings settings;
        try {
            settings = SettingsFile.read(file.getParent(), Setting.Scope.BOTH).consistent();
        } catch (ConfigurationException refusal) {
            return refused(refusal);
        }
        assertTrue(settings.forReplica().maxRequestBytes() > 0);
        try {
            SettingsFile.write(file.getParent(), Setting.Scope.BOTH, settings);
        } catch (ConfigurationException refusal) {
            return refused(refusal);
        }
        Settings again = SettingsFile.read(file.getParent(), Setting.Scope.BOTH);
        for (Setting<?> setting : SettingCatalog.ALL) {
            assertEquals(settings.text(setting.name()), again.text(setting.name()), "the round trip");
        }
        return true;
    }

    private static boolean acceptsValue(byte[] input) {
        if (input.length == 0) {
            return false;
        }
        Setting<?> setting = SettingCatalog.ALL.get(Byte.toUnsignedInt(input[0]) % SettingCatalog.ALL.size());
        Settings settings;
        try {
            settings = Settings.none(Setting.Scope.BOTH)
                    .with(setting.name(), new String(input, 1, input.length - 1, UTF_8));
        } catch (ConfigurationException refusal) {
            return refused(refusal);
        }
        Object value = settings.get(setting);
        if (value instanceof NetworkAddress address && address.port() != 0) {
            assertEquals(address, NetworkAddress.parse(address.toString()), "the round trip");
        } else if (value instanceof Number number) {
            assertTrue(number.longValue() >= 0, "a number has overflowed");
        }
        return true;
    }
}
