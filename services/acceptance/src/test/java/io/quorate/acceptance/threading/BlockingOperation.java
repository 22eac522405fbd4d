package io.quorate.acceptance.threading;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.jdbc.QuorateDataSource;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Lease;
import io.quorate.kv.Range;
import io.quorate.kv.Watch;
import io.quorate.tuples.Loan;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.Wait;
import io.quorate.tuples.recipes.Barrier;
import io.quorate.tuples.recipes.Election;
import io.quorate.tuples.recipes.LeasedLock;
import io.quorate.tuples.recipes.WorkQueue;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Each blocking operation of each client, as a way to wait for something, hold it and give it up. */
enum BlockingOperation {
    CALL(Kind.OWN, Trait.EXCLUSIVE) {
        @Override
        Optional<Held> hold(Attempt it) {
            try {
                // The timeout adds to the wait, so a wait that is to end soon needs a short one.
                it.client()
                        .withTimeout(it.patience().isZero() ? Duration.ofSeconds(4) : ContractClusters.PATIENT)
                        .invoke(ParkingService.enter(it.name()), it.patience());
            } catch (WaitEndedException e) {
                return Optional.empty();
            }
            return held(() -> inSpiteOfInterrupts(() -> it.client().invoke(ParkingService.leave(it.name()))));
        }
    },
    LOCK(Kind.STORE, Trait.EXCLUSIVE, Trait.RENEWED) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            return it.store()
                    .tryLock(it.name(), it.lease(), it.patience())
                    .map(lock -> new Held(lock, lock.lease()::ended));
        }
    },
    LEASE(Kind.STORE, Trait.RENEWED) {
        @Override
        Optional<Held> hold(Attempt it) {
            Lease lease = it.store().lease(it.lease());
            return Optional.of(new Held(lease, lease::ended));
        }
    },
    SNAPSHOT(Kind.STORE) {
        @Override
        Optional<Held> hold(Attempt it) {
            return held(it.store().snapshot());
        }
    },
    WATCH(Kind.STORE) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            try (Watch watch = it.store().watch(Range.key(it.name()))) {
                it.onCancel(watch);
                assertThat(watch.poll(Duration.ofMillis(30))).isEmpty();
            } catch (CancellationException e) {
                assertThat(it.cancelled().isDone()).isTrue();
            }
            return Optional.empty();
        }
    },
    WATCH_WITH_ACTION(Kind.STORE) {
        @Override
        Optional<Held> hold(Attempt it) {
            CompletableFuture<Void> over =
                    it.store().watch(Range.key(it.name())).forEach(change -> {});
            it.onCancel(() -> over.cancel(false));
            return held(() -> over.cancel(false));
        }
    },
    TAKE(Kind.TUPLES, Trait.EXCLUSIVE) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            return it.space().in(it.job(), it.patience()).flatMap(tuple -> putBackLater(it, tuple));
        }
    },
    SUBMITTED_TAKE(Kind.TUPLES, Trait.EXCLUSIVE) {
        @Override
        Optional<Held> hold(Attempt it) {
            Wait<Optional<Tuple>> wait = it.space().submitIn(it.job(), it.patience());
            it.onCancel(wait::cancel);
            try {
                wait.result().get();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                wait.cancel();
            } catch (ExecutionException e) {
                throw (QuorateException) e.getCause();
            }
            try {
                return wait.result().join().flatMap(tuple -> putBackLater(it, tuple));
            } catch (CompletionException e) {
                throw (QuorateException) e.getCause();
            }
        }
    },
    READ(Kind.TUPLES) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            assertThat(it.space().rd(Pattern.of("never"), Duration.ofMillis(30)))
                    .isEmpty();
            return Optional.empty();
        }
    },
    LOAN(Kind.TUPLES, Trait.EXCLUSIVE, Trait.RENEWED) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            return it.space().borrow(it.job(), it.lease(), it.patience()).map(BlockingOperation::kept);
        }
    },
    SUBMITTED_LOAN(Kind.TUPLES, Trait.EXCLUSIVE) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            CompletableFuture<Optional<Loan>> loan =
                    it.space().submitBorrow(it.job(), it.lease(), it.patience()).result();
            it.onCancel(() -> loan.cancel(false));
            try {
                return loan.get().map(BlockingOperation::kept);
            } catch (CancellationException e) {
                return Optional.empty();
            } catch (InterruptedException e) {
                if (!loan.cancel(false) && !loan.isCompletedExceptionally()) {
                    loan.join().ifPresent(Loan::close);
                }
                throw e;
            } catch (ExecutionException e) {
                throw (QuorateException) e.getCause();
            }
        }
    },
    LEASED_LOCK(Kind.TUPLES, Trait.EXCLUSIVE, Trait.RENEWED) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            return new LeasedLock(it.space(), it.name(), it.lease())
                    .acquire(it.patience())
                    .map(BlockingOperation::kept);
        }
    },
    ELECTION(Kind.TUPLES, Trait.EXCLUSIVE, Trait.RENEWED) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            return new Election(it.space(), it.name(), it.lease())
                    .campaign("ada", it.patience())
                    .map(term -> new Held(term, term::ended));
        }
    },
    JOB(Kind.TUPLES, Trait.EXCLUSIVE, Trait.RENEWED) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            return new WorkQueue(it.space(), it.name(), it.lease())
                    .take(it.patience())
                    .flatMap(BlockingOperation::held);
        }
    },
    BARRIER(Kind.TUPLES) {
        @Override
        Optional<Held> hold(Attempt it) throws InterruptedException {
            assertThat(new Barrier(it.space(), it.name(), 2).await("ada", Duration.ofMillis(30)))
                    .isFalse();
            return Optional.empty();
        }
    },
    TRANSACTION(Kind.SQL, Trait.EXCLUSIVE) {
        @Override
        Optional<Held> hold(Attempt it) throws SQLException {
            Connection connection = it.connect();
            boolean locked = false;
            try (Statement statement = connection.createStatement()) {
                it.onCancel(it.name().hashCode() % 2 == 0 ? statement : connection);
                statement.setQueryTimeout(it.patience().isZero() ? 1 : 0);
                connection.setAutoCommit(false);
                assertThat(statement.executeUpdate(
                                "UPDATE place SET visits = visits + 1 WHERE name = '" + it.name() + "'"))
                        .isOne();
                locked = true;
                return held(connection);
            } catch (SQLTimeoutException waitedTooLong) {
                return Optional.empty();
            } finally {
                if (!locked) {
                    connection.close();
                }
            }
        }
    },
    COMMIT(Kind.SQL) {
        @Override
        Optional<Held> hold(Attempt it) throws SQLException {
            try (Connection connection = it.connect();
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                statement.executeUpdate("UPDATE place SET visits = visits + 1 WHERE name = '" + it.name() + "'");
                connection.commit();
            }
            return Optional.empty();
        }
    };

    /** The service that a use needs. */
    enum Kind {
        OWN,
        STORE,
        TUPLES,
        SQL
    }

    enum Trait {
        /** While one holds it, the next waits. */
        EXCLUSIVE,
        /** It ends unless the client renews it. */
        RENEWED
    }

    /** @param ended a future that completes when it is lost; null where the client has none */
    record Held(AutoCloseable release, Supplier<CompletableFuture<Void>> ended) {}

    /** @param cancelled completing it cancels the operation in the client's own way, if there is one */
    record Attempt(Client client, String name, Duration lease, Duration patience, CompletableFuture<Void> cancelled) {
        KeyValueClient store() {
            return new KeyValueClient(client);
        }

        TupleSpace space() {
            return new TupleSpace(client);
        }

        /** The driver has a timeout of its own, which is short if the attempt is not to wait and no replica answers. */
        Connection connect() throws SQLException {
            QuorateDataSource source = new QuorateDataSource(client);
            source.setLoginTimeout(patience.isZero() ? 4 : 0);
            return source.getConnection();
        }

        Pattern job() {
            return Pattern.of("job", name, Pattern.ANY);
        }

        void onCancel(AutoCloseable cancel) {
            var unused = cancelled.thenRun(() -> {
                try {
                    cancel.close();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            });
        }
    }

    final Kind kind;
    private final int traits;

    BlockingOperation(Kind kind, Trait... traits) {
        this.kind = kind;
        this.traits = Stream.of(traits).mapToInt(BlockingOperation::bit).sum();
    }

    /** Gives nothing if the wait has ended, or if there is nothing to hold. */
    abstract Optional<Held> hold(Attempt it) throws InterruptedException, SQLException;

    boolean is(Trait trait) {
        return (traits & bit(trait)) != 0;
    }

    /** A taken tuple is the caller's, and nothing brings it back if its client is closed. */
    boolean takes() {
        return this == TAKE || this == SUBMITTED_TAKE;
    }

    private static int bit(Trait trait) {
        return trait == Trait.EXCLUSIVE ? 1 : 2;
    }

    private static Optional<Held> held(AutoCloseable release) {
        return Optional.of(new Held(release, null));
    }

    private static Held kept(Loan loan) {
        return new Held(loan.keepAlive(), loan::ended);
    }

    private static Optional<Held> putBackLater(Attempt it, Tuple tuple) {
        return held(() -> inSpiteOfInterrupts(() -> it.space().out(tuple)));
    }

    /** What an application does for a call of its own that is a clean-up. A closed client refuses it for good. */
    private static void inSpiteOfInterrupts(Runnable call) {
        boolean interrupted = Thread.interrupted();
        try {
            call.run();
        } catch (RefusedException | UnavailableException e) {
            if (Thread.currentThread().isInterrupted() && !e.mayHaveRun()) {
                inSpiteOfInterrupts(call);
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
