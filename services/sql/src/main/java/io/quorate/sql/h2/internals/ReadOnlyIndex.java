package io.quorate.sql.h2.internals;

import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.result.Row;

/** The base of an index that only wraps one of H2's for reading. A table writes to its own indexes, and never to a wrapper. */
public abstract class ReadOnlyIndex extends Index {
    /** Takes the table, the name, the columns and the type of another index. */
    protected ReadOnlyIndex(Index model, int uniqueColumns) {
        super(
                model.getTable(),
                model.getId(),
                model.getName(),
                model.getIndexColumns(),
                uniqueColumns,
                model.getIndexType());
    }

    @Override
    public boolean needRebuild() {
        return false;
    }

    @Override
    public void close(SessionLocal session) {}

    @Override
    public void add(SessionLocal session, Row row) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void remove(SessionLocal session, Row row) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void remove(SessionLocal session) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void truncate(SessionLocal session) {
        throw new UnsupportedOperationException();
    }
}
