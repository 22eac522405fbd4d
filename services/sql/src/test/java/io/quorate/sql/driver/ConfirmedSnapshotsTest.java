package io.quorate.sql.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Pager;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.protocol.SqlType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The rules by which a driver believes what a snapshot gives. {@link SnapshotMutantsTest} breaks each in turn. */
class ConfirmedSnapshotsTest extends Fixture {
    @Test
    void oneReplicasAnswerIsNotBelievedThoughItComesFirst() throws SQLException {
        Pager forged = new Pager(List.of(Column.of("N", SqlType.INTEGER)), (digest, page) -> {});
        forged.add(new Object[] {666});
        Reply lie = new Reply.Answer(0, forged.finish());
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
        Reply.Opened opened = (Reply.Opened) Reply.decode(client.invoke(new Request.OpenSnapshot(id).encode()));
        assertThat(ask(client, id, opened, new UUID(2, 2))).isEqualTo(Reply.Signal.LOST);
        assertThat(ask(client, id, opened, opened.token()))
                .isInstanceOfSatisfying(
                        Reply.Answer.class,
                        answer -> assertThat(answer.outcome()).isInstanceOf(Outcome.Rows.class));
        assertThat(ask(cluster.client("bob"), id, opened, opened.token()))
                .as("to another identity")
                .isEqualTo(Reply.Signal.LOST);
    }

    private static Reply ask(Client client, UUID id, Reply.Opened opened, UUID token) {
        Request read = new Request.ReadSnapshot(
                id, opened.position(), token, opened.grant(), 0, false, Sql.of("SELECT n FROM t"));
        return Reply.decode(client.submitTo(0, read.encode()).join());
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
