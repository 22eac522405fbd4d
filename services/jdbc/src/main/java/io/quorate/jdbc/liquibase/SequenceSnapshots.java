package io.quorate.jdbc.liquibase;

import liquibase.database.Database;
import liquibase.snapshot.SnapshotGenerator;
import liquibase.snapshot.jvm.SequenceSnapshotGenerator;
import liquibase.statement.SqlStatement;
import liquibase.statement.core.RawParameterizedSqlStatement;
import liquibase.structure.DatabaseObject;
import liquibase.structure.core.Schema;

/** Lists the sequences for Liquibase with SHOW SEQUENCES, since the service does not offer H2's INFORMATION_SCHEMA. */
@SuppressWarnings({"unchecked", "rawtypes"}) // Liquibase's own signatures need both.
public final class SequenceSnapshots extends SequenceSnapshotGenerator {
    @Override
    public int getPriority(Class<? extends DatabaseObject> type, Database database) {
        return QuorateDatabase.snapshotPriority(super.getPriority(type, database), database);
    }

    @Override
    public Class<? extends SnapshotGenerator>[] replaces() {
        return new Class[] {SequenceSnapshotGenerator.class};
    }

    @Override
    protected SqlStatement getSelectSequenceStatement(Schema schema, Database database) {
        return new RawParameterizedSqlStatement("SHOW SEQUENCES");
    }
}
