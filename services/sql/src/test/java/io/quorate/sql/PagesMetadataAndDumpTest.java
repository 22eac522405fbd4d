package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.jdbc.protocol.ResultDigest;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.testkit.SoloCluster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What callers are told beside rows: pages, metadata and the dump's own checks. */
class PagesMetadataAndDumpTest {
    private final SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new);
    private final Client client = cluster.client("ada");
    private final TextConnection caller = new TextConnection(client);

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void laterPagesAreKeptForTheirCallerAlone() {
        String sql = "select column1, repeat('x', 300000) from (values 1, 2, 3) v (column1)";
        SqlReply.Answer answer = (SqlReply.Answer)
                SqlReply.decode(client.invoke(new SqlRequest.Execute(StatementCall.of(sql)).encode()));
        List<ResultDigest> later = ((StatementOutcome.Rows) answer.outcome()).later();
        assertThat(later).hasSize(2);
        byte[] fetch = new SqlRequest.Fetch(later.get(1)).encode();
        SqlReply.Fetched fetched =
                (SqlReply.Fetched) SqlReply.decode(client.submitTo(0, fetch).join());
        assertThat(fetched.page().digest()).isEqualTo(later.get(1));
        assertThat(SqlReply.decode(cluster.client("bob").submitTo(0, fetch).join()))
                .isEqualTo(SqlReply.Signal.LOST);
    }

    @Test
    void metadataComesFromTheSchemaAndSurvivesARestore() throws SQLException {
        caller.run(
                "create table a (x int, y clob default 'it' comment 'why', n bigint auto_increment, primary key (x, n))");
        caller.run("create table b (p int, q bigint, foreign key (p, q) references a on delete cascade)");
        caller.run("create index down on b (q desc)");
        caller.run("create view a_view as select x + 1 as next from a");
        cluster.restart();
        DatabaseMetaData meta = caller.connection.getMetaData();
        assertThat(TextConnection.text(meta.getTables(null, null, "A%", null), "TABLE_NAME", "TABLE_TYPE"))
                .isEqualTo("A,TABLE|A_VIEW,VIEW");
        assertThat(TextConnection.text(
                        meta.getColumns(null, null, "A%", null),
                        "COLUMN_NAME",
                        "TYPE_NAME",
                        "IS_NULLABLE",
                        "COLUMN_DEF",
                        "REMARKS",
                        "IS_AUTOINCREMENT"))
                .isEqualTo("X,INTEGER,NO,null,null,NO|Y,CHARACTER LARGE OBJECT,YES,'it',why,NO"
                        + "|N,BIGINT,NO,null,null,YES|NEXT,INTEGER,YES,null,null,NO");
        assertThat(TextConnection.text(meta.getPrimaryKeys(null, null, "A"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"))
                .isEqualTo("N,2,A_PKEY|X,1,A_PKEY");
        assertThat(TextConnection.text(meta.getIndexInfo(null, null, "B", false, true), "INDEX_NAME", "ASC_OR_DESC"))
                .isEqualTo("DOWN,D");
        assertThat(TextConnection.text(
                        meta.getExportedKeys(null, null, "A"), "PKCOLUMN_NAME", "FKCOLUMN_NAME", "DELETE_RULE"))
                .isEqualTo("X,P,0|N,Q,0");
    }

    @Test
    void aConnectionsSettingsAreKeptForItOrRefusedAndNeverLeak() throws SQLException {
        caller.run("create table t (n int)");
        TextConnection reader = new TextConnection(client);
        reader.connection.setReadOnly(true);
        assertThat(reader.attempt("set time zone '+09:00'")).startsWith("!0AQ00");
        cluster.restart();
        assertThat(reader.attempt("insert into t values (1)")).startsWith("!25006");
        assertThat(caller.run("insert into t values (1)")).isEqualTo("#1");
        assertThat(reader.run("select extract(timezone_hour from current_timestamp)"))
                .isEqualTo("0");
    }

    @Test
    void aDumpThatIsCutShortOrOfAnotherVersionIsRefusedAndAGoodOneStillRestores() throws IOException {
        caller.run("create table t (n int primary key)");
        caller.run("insert into t values (1), (2)");
        byte[] dump = cluster.snapshot();
        SqlService service = cluster.service();
        for (int length = 0; length < dump.length; length += 13) {
            InputStream cut = new ByteArrayInputStream(dump, 0, length);
            assertThatThrownBy(() -> service.restore(cut)).isInstanceOf(IOException.class);
        }
        byte[] newer = dump.clone();
        newer[7] = 3;
        assertThatThrownBy(() -> service.restore(new ByteArrayInputStream(newer)))
                .hasMessageContaining("version 3");
        service.restore(new ByteArrayInputStream(dump));
        assertThat(cluster.snapshot()).isEqualTo(dump);
    }
}
