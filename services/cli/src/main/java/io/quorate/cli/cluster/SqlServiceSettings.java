package io.quorate.cli.cluster;

import io.quorate.Service;
import io.quorate.cli.io.CommandFailure;
import io.quorate.sql.SqlService;
import io.quorate.text.DecodedText;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Interprets the settings that choose the SQL service's dialect and database. */
public final class SqlServiceSettings {
    static final String DIALECT = "sql.dialect";

    static final String URL = "sql.url";
    private static final String PASSWORD_FILE = "sql.password-file";
    private static final String PASSWORD_VARIABLE = "sql.password-env";
    private static final Pattern FILE_URL = Pattern.compile("(jdbc:\\w+:file:)([^~].*)");
    private static final int MAX_PASSWORD_BYTES = 4096;

    private SqlServiceSettings() {}

    /** Checks the settings now. The password is read each time that the service is made, so it can be changed. */
    public static Supplier<Service> service(UnaryOperator<String> settings, Path base) {
        String dialect = settings.apply(DIALECT).toLowerCase(Locale.ROOT);
        String url = settings.apply(URL);
        if (!List.of("", "h2", "portable").contains(dialect)) {
            throw CommandFailure.invalid(
                    DIALECT + " must be h2 or portable. PostgreSQL and HSQLDB run the portable one.");
        }
        if (!dialect.equals("portable") && !url.isEmpty()) {
            throw CommandFailure.invalid(URL + " needs a cluster that was made with --set " + DIALECT + "=portable.");
        }
        if (!settings.apply(PASSWORD_FILE).isEmpty()
                && !settings.apply(PASSWORD_VARIABLE).isEmpty()) {
            throw CommandFailure.invalid("Give " + PASSWORD_FILE + " or " + PASSWORD_VARIABLE + ", not both.");
        }
        if (url.isEmpty()) {
            return dialect.equals("portable") ? SqlService::portable : SqlService::new;
        }
        SqlService.requireSupported(url);
        Matcher file = FILE_URL.matcher(url);
        String absolute = file.matches()
                ? file.group(1) + base.toAbsolutePath().resolve(file.group(2)).normalize()
                : url;
        return () -> SqlService.portable(absolute, settings.apply("sql.user"), password(settings, base));
    }

    private static String password(UnaryOperator<String> settings, Path base) {
        String variable = settings.apply(PASSWORD_VARIABLE);
        if (!variable.isEmpty()) {
            String password = System.getenv(variable);
            if (password == null) {
                throw CommandFailure.invalid(
                        PASSWORD_VARIABLE + " names " + variable + ", which is not in the environment.");
            }
            return password;
        }
        String name = settings.apply(PASSWORD_FILE);
        return name.isEmpty() ? "" : read(base.resolve(name));
    }

    /** The one line that is not blank. Spaces around it would be hard to see, so they do not count. */
    static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_PASSWORD_BYTES + 1);
            String text = DecodedText.decode(bytes);
            List<String> lines = text.lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty())
                    .toList();
            if (bytes.length > MAX_PASSWORD_BYTES || lines.size() != 1) {
                throw CommandFailure.invalid(file + " must hold the password on one line, and nothing else.");
            }
            if (DecodedText.hasInvalidBytes(text) || text.contains("\0")) {
                throw CommandFailure.invalid(PASSWORD_FILE + " names " + file
                        + ", which is neither UTF-8 nor UTF-16 with a byte order mark; save the file as UTF-8.");
            }
            return lines.get(0);
        } catch (IOException e) {
            throw new CommandFailure(
                    CommandFailure.Kind.INVALID,
                    PASSWORD_FILE + " names " + file + ", which cannot be read as UTF-8 or UTF-16: " + e,
                    e);
        }
    }
}
