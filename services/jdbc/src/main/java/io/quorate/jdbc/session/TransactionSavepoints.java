package io.quorate.jdbc.session;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.TransactionStep;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The savepoints of one transaction that can still be rolled back to. Setting one and rolling back to one are recorded
 * in the transcript, so that the replay at commit does the same.
 */
final class TransactionSavepoints {
    private final List<Mark> live = new ArrayList<>();
    private int count;

    /**
     * A savepoint as the application holds it. It is compared by identity, so that one from another transaction is
     * never mistaken for one of this transaction's.
     */
    static final class Mark implements Savepoint {
        final int number;
        private final @Nullable String name;

        private Mark(int number, @Nullable String name) {
            this.number = number;
            this.name = name;
        }

        @Override
        public int getSavepointId() throws SQLException {
            if (name != null) {
                throw JdbcErrors.of(JdbcErrors.WRONG_CALL, "A named savepoint has no id.");
            }
            return number;
        }

        @Override
        public String getSavepointName() throws SQLException {
            if (name == null) {
                throw JdbcErrors.of(JdbcErrors.WRONG_CALL, "This savepoint has no name.");
            }
            return name;
        }
    }

    Savepoint set(@Nullable String name, DriverTransaction transaction) throws SQLException {
        Mark mark = new Mark(++count, name);
        transaction.note(new TransactionStep.Savepoint(mark.number));
        live.add(mark);
        return mark;
    }

    void rollBackTo(Savepoint savepoint, DriverTransaction transaction) throws SQLException {
        int index = indexOf(savepoint);
        transaction.note(new TransactionStep.RollbackTo(live.get(index).number));
        live.subList(index + 1, live.size()).clear();
    }

    void release(Savepoint savepoint) throws SQLException {
        live.subList(indexOf(savepoint), live.size()).clear();
    }

    /** Returns the newest savepoint with this name. */
    Savepoint named(String name) throws SQLException {
        for (int i = live.size() - 1; i >= 0; i--) {
            if (name.equals(live.get(i).name)) {
                return live.get(i);
            }
        }
        throw JdbcErrors.of(JdbcErrors.NO_SAVEPOINT, "This transaction has no savepoint named " + name + ".");
    }

    void clear() {
        live.clear();
    }

    private int indexOf(Savepoint savepoint) throws SQLException {
        int index = savepoint instanceof Mark mark ? live.lastIndexOf(mark) : -1;
        if (index < 0) {
            throw JdbcErrors.of(
                    JdbcErrors.NO_SAVEPOINT, "The savepoint was released or rolled past, or is another transaction's.");
        }
        return index;
    }
}
