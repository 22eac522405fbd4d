package io.quorate.sql.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.LockConflictException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.h2.H2Engine;
import io.quorate.sql.reservation.AutoCommitValueSource;
import io.quorate.sql.reservation.TimeAndRandomSeed;
import io.quorate.sql.schema.DefinitionParser;
import io.quorate.sql.state.DatabaseDump;
import io.quorate.sql.state.DatabaseState;
import io.quorate.sql.state.SchemaMigration;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.TokenCursor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** An engine's outcomes and costs must owe nothing to its history, or to what other sessions hold. */
class HistoryIndependenceTest {
    private static final int ROUNDS = Integer.getInteger("history.rounds", 1500);
    private static final TimeAndRandomSeed SEED = new TimeAndRandomSeed(Instant.EPOCH, 1, 2);

    private static final List<String> SCHEMA = List.of(
            "create table p (k varchar(3) primary key, u int unique, n int)",
            "create table c (id int primary key, k varchar(3) references p on delete cascade on update cascade, n int)",
            "create table h (k varchar(3) references p on delete set null, n int, u int unique, check (n <> 7))",
            "create index on c (n)",
            "create index on h (n)",
            "create view v as select k, count(*) n from c group by k");

    /** Each # becomes a small number. */
    private static final List<String> STATEMENTS = List.of(
            "insert into p values ('#', #, #)",
            "insert into p values ('#', null, #)",
            "insert into c values (##, '#', #)",
            "insert into c values (##, '#', #), (##, '#', #)",
            "insert into h values ('#', #, null)",
            "insert into h values (null, #, #)",
            "merge into p values ('#', #, #)",
            "update p set u = u + 1 where n > #",
            "update p set k = '#' where u = #",
            "update c set id = id + 1, n = floor(rand() * 9) where k = '#'",
            "update h set n = n + 1 where n < #",
            "update h set u = # where k = '#'",
            "delete from p where u = # and n > #",
            "delete from c where n = # and exists (select 1 from h where 10 / (h.n - #) > c.n)",
            "delete from h where n = # and k in (select k from v where n > 1)",
            "select 10 / (c.n - #), cast(p.k || nullif('x', case when p.n <> # then 'x' end) as int) from p, c where p.n = c.n",
            "select *, row_number() over () from h where n > # limit 3",
            "select p.k, h.n, v.n from p left join h on h.k = p.k join v on v.k = p.k where p.n >= #",
            "select count(*), max(id) from c",
            "select k from p where exists (select 1 from c where c.k = p.k and n > #) for update");

    private static final class Copy {
        DatabaseState database = new DatabaseState(new H2Engine());
        EngineSession session = database.engine.open();
        final List<EngineSession> others = new ArrayList<>();

        /** Runs an ordered statement, as the service does, and gives its outcome and cost. */
        String order(ParsedStatement parsed, String text) {
            while (true) {
                StatementContext context = new StatementContext(
                        new AutoCommitValueSource(SEED, database.counters), StatementSemantics.CURRENT, 1L << 32);
                try {
                    StatementOutcome outcome = run(session, parsed, text, context);
                    session.commit();
                    return (outcome instanceof StatementOutcome.Failure ? outcome : outcome.digest()) + " "
                            + context.spent();
                } catch (LockConflictException e) {
                    session.rollBack();
                    e.holders().forEach(EngineSession::rollBack);
                }
            }
        }

        void speculate(Random random) {
            while (others.size() < 3) {
                others.add(database.engine.open());
            }
            EngineSession other = others.get(random.nextInt(others.size()));
            String text = statement(random);
            try {
                run(
                        other,
                        parse(text),
                        text,
                        new StatementContext(
                                new AutoCommitValueSource(SEED, database.counters),
                                StatementSemantics.CURRENT,
                                1L << 32));
            } catch (LockConflictException e) {
                other.rollBack();
            }
        }

        StatementOutcome run(EngineSession in, ParsedStatement parsed, String text, StatementContext context) {
            return new StatementRunner(database, in, "ada", ResultPageCache.PageSink.NOWHERE)
                    .run(parsed, StatementCall.of(text), context);
        }

        byte[] dump() throws IOException {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            DatabaseDump.write(database, out);
            return out.toByteArray();
        }

        void restore() throws IOException {
            byte[] dump = dump();
            database.engine.close();
            database = new DatabaseState(new H2Engine());
            DatabaseDump.read(new ByteArrayInputStream(dump), database);
            session = database.engine.open();
            others.clear();
        }
    }

    @Test
    void aMasterThatIsRestoredNowAndThenAgreesWithAQuietReplica() throws IOException {
        Random random = new Random(Long.getLong("history.seed", 1));
        Copy quiet = new Copy();
        Copy master = new Copy();
        for (Copy copy : List.of(quiet, master)) {
            for (String text : SCHEMA) {
                new SchemaMigration(
                                copy.database,
                                DefinitionParser.parse(new TokenCursor(text)),
                                StatementSemantics.CURRENT)
                        .apply(SEED, copy.session);
            }
        }
        Set<String> states = new TreeSet<>();
        for (int round = 0; round < ROUNDS; round++) {
            master.speculate(random);
            master.speculate(random);
            String text = statement(random);
            String outcome = quiet.order(parse(text), text);
            assertThat(master.order(parse(text), text))
                    .as("%d: %s", round, text)
                    .isEqualTo(outcome);
            states.add(outcome.startsWith("Failure") ? outcome.substring(14, 19) : "ok");
            if (round % 100 == 99) {
                assertThat(master.dump()).isEqualTo(quiet.dump());
                master.restore();
            }
        }
        assertThat(states).containsExactly("22012", "22018", "23503", "23505", "23506", "23513", "ok");
        quiet.database.engine.close();
        master.database.engine.close();
    }

    private static ParsedStatement parse(String text) {
        return DataStatementParser.parse(new TokenCursor(text));
    }

    private static String statement(Random random) {
        return STATEMENTS
                .get(random.nextInt(STATEMENTS.size()))
                .chars()
                .mapToObj(c -> c == '#' ? Integer.toString(random.nextInt(10)) : Character.toString(c))
                .collect(Collectors.joining());
    }
}
