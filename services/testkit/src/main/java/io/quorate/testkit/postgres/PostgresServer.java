package io.quorate.testkit.postgres;

import io.quorate.scratch.FreePorts;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A real PostgreSQL server with its default settings, in a temporary folder and on a free loopback port. It has one
 * empty database, in UTF-8 and the C locale, whose owner is no superuser.
 */
public final class PostgresServer implements Closeable {
    private static final String NAME = "quorate";
    private static final String HOST = "127.0.0.1";

    private final TemporaryFolder scratch;
    private final PostgresPrograms programs;
    private final int port;
    private final String password = UUID.randomUUID().toString();

    private PostgresServer(TemporaryFolder scratch) throws IOException, InterruptedException {
        this.scratch = scratch;
        this.programs = new PostgresPrograms(scratch.folder());
        // Below the ephemeral range, so that no connection takes it while the server is stopped.
        this.port = FreePorts.run(1);
    }

    public static boolean isInstalled() {
        return PostgresPrograms.find().isPresent();
    }

    /**
     * Returns once the server accepts connections.
     *
     * @param parent where its folder is made; under root, other users must be able to enter it
     */
    public static PostgresServer start(Path parent) throws IOException, InterruptedException {
        TemporaryFolder scratch = new TemporaryFolder(parent, "quorate-postgres-");
        try {
            PostgresServer server = new PostgresServer(scratch);
            scratch.closeFirst(() -> server.halt("immediate"));
            scratch.use(server::create);
            server.restart();
            return server;
        } catch (IOException | InterruptedException | RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    public String url() {
        return "jdbc:postgresql://" + HOST + ":" + port + "/" + NAME;
    }

    public String user() {
        return NAME;
    }

    /** Returns a file that holds only the password. The superuser, {@code postgres}, has the same password. */
    public Path passwordFile() {
        return scratch.folder().resolve("password");
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), NAME, password);
    }

    /** The server's processes at this moment. It must be running. */
    public List<ProcessHandle> processes() {
        try {
            long first = Long.parseLong(Files.readAllLines(scratch.folder().resolve("data/postmaster.pid"))
                    .get(0));
            return ProcessHandle.of(first).stream()
                    .flatMap(parent -> Stream.concat(Stream.of(parent), parent.descendants()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Shuts down cleanly, and cuts off whoever is connected. */
    public void stop() throws IOException, InterruptedException {
        scratch.use(() -> halt("fast"));
    }

    /** Stops with no checkpoint, so that the next start recovers as after a crash. */
    public void crash() throws IOException, InterruptedException {
        scratch.use(() -> halt("immediate"));
    }

    /** Stops the server if it runs, and starts it with the same data and port. */
    public void restart() throws IOException, InterruptedException {
        scratch.use(() -> {
            halt("fast");
            try {
                programs.run("", "pg_ctl", "start", "--wait", "--pgdata=data", "--log=server.log");
            } catch (IOException e) {
                Path log = scratch.folder().resolve("server.log");
                throw Files.exists(log) ? new IOException(e.getMessage() + "\n" + Files.readString(log), e) : e;
            }
        });
    }

    @Override
    public void close() throws IOException {
        scratch.close();
    }

    private void create() throws IOException {
        Files.createFile(
                passwordFile(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(passwordFile(), password);
        Files.setOwner(passwordFile(), Files.getOwner(scratch.folder()));
        programs.run(
                "",
                "initdb",
                "--pgdata=data",
                "--username=postgres",
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync");
        Files.write(
                scratch.folder().resolve("data/postgresql.conf"),
                List.of("listen_addresses = '" + HOST + "'", "port = " + port, "unix_socket_directories = ''"),
                StandardOpenOption.APPEND);
        programs.run(
                "CREATE ROLE " + NAME + " LOGIN PASSWORD '" + password + "'\nCREATE DATABASE " + NAME + " OWNER " + NAME
                        + "\n",
                "postgres",
                "--single",
                "-F",
                "-D",
                "data",
                "-c",
                "exit_on_error=on",
                "postgres");
    }

    private void halt(String mode) throws IOException {
        if (Files.exists(scratch.folder().resolve("data/postmaster.pid"))) {
            programs.run("", "pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=" + mode);
        }
    }
}
