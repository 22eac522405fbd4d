package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.differential.EngineCopies;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** A PostgreSQL server for a class of tests, and for each test a copy of the service on the backend that it names. */
abstract class BackendFixture {
    static PostgresServer postgres;

    ServiceCopy copy;

    @BeforeAll
    static void startPostgres() throws IOException, InterruptedException {
        postgres = EngineCopies.startPostgres();
    }

    @AfterAll
    static void stopPostgres() throws IOException {
        if (postgres != null) {
            postgres.close();
        }
    }

    @AfterEach
    void closeCopy() throws SQLException {
        if (copy != null) {
            copy.close();
        }
    }

    void start(Backend backend, String... statements) throws IOException, SQLException {
        copy = new ServiceCopy(backend.name(), backend.services(postgres));
        run(statements);
    }

    /** Runs statements that give a count. */
    void run(String... statements) {
        for (String sql : statements) {
            assertThat(outcome(sql)).as("%.200s", sql).startsWith("#");
        }
    }

    /** As {@link ServiceCopy#attempt}. */
    String outcome(String sql, Object... parameters) {
        return copy.attempt(sql, List.of(parameters), false);
    }

    /** Fills a table's only column with the numbers from 0 up to a count. */
    void count(String table, int count) {
        for (int from = 0; from < count; from += 2000) {
            run(IntStream.range(from, Math.min(count, from + 2000))
                    .mapToObj(i -> "(" + i + ")")
                    .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));
        }
    }
}
