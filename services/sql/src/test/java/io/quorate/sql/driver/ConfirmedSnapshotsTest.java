package io.quorate.sql.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.ResultPager;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The rules by which a driver believes what a snapshot gives. {@link SnapshotMutantsTest} breaks each in turn. */
class ConfirmedSnapshotsTest extends DriverFixture {
    @Test
    void oneReplicasAnswerIsNotBelievedThoughItComesFirst() throws SQLException {
        ResultPager forged = new ResultPager(List.of(ResultColumn.of("N", SqlType.INTEGER)), (digest, page) -> {});
        forged.add(new Object[] {666});
        SqlReply lie = new SqlReply.Answer(0, forged.finish());
        meddlers.put(FIRST, (request, honest) -> reply(lie));
        beginReading();
        assertThat(read("SELECT n FROM t WHERE id = 1")).containsExactly("10");
    }

    @Test
    void aLostSnapshotIsReplacedOnlyByOneThatGivesWhatWasRead() throws SQLException {
        beginReading();
        assertThat(read("SELECT n FROM t WHERE id = 1")).containsExactly("10");
        restartAndRun("UPDATE t SET n = 21 WHERE id = 2");
        assertThat(read("SELECT n FROM t WHERE id = 1")).containsExactly("10");
        restartAndRun("UPDATE t SET n = 15");
        assertThatThrownBy(() -> read("SELECT n FROM t WHERE id = 2"))
                .isInstanceOf(SQLException.class)
                .hasMessageContaining("has changed since");
    }

    /** A replica may have opened it in a batch that it ran early, and that was never decided. */
    @Test
    void aSnapshotWithAnotherTokenGivesNothing() {
        Client client = cluster.client("ada");
        UUID id = new UUID(1, 1);
        SqlReply.Opened opened =
                (SqlReply.Opened) SqlReply.decode(client.invoke(new SqlRequest.OpenSnapshot(id).encode()));
        assertThat(ask(client, id, opened, new UUID(2, 2))).isEqualTo(SqlReply.Signal.LOST);
        assertThat(ask(client, id, opened, opened.token()))
                .isInstanceOfSatisfying(
                        SqlReply.Answer.class,
                        answer -> assertThat(answer.outcome()).isInstanceOf(StatementOutcome.Rows.class));
        assertThat(ask(cluster.client("bob"), id, opened, opened.token()))
                .as("to another identity")
                .isEqualTo(SqlReply.Signal.LOST);
    }

    private static SqlReply ask(Client client, UUID id, SqlReply.Opened opened, UUID token) {
        SqlRequest read = new SqlRequest.ReadSnapshot(
                id, opened.position(), token, opened.grant(), 0, false, StatementCall.of("SELECT n FROM t"));
        return SqlReply.decode(client.submitTo(0, read.encode()).join());
    }

    private void restartAndRun(String sql) throws SQLException {
        cluster.restart();
        try (Connection writer = source.getConnection()) {
            run(writer, sql);
        }
    }

    private void beginReading() throws SQLException {
        connection.setAutoCommit(false);
        connection.setReadOnly(true);
    }
}
