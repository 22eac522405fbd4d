package io.quorate.examples.bank;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.PersistenceConfiguration;
import jakarta.persistence.PersistenceException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.jspecify.annotations.Nullable;

/** Takes a JDBC URL, moves 10.00 from Ada to Ben, and prints the balances. The first run opens their accounts. */
public final class Bank implements AutoCloseable {
    private static final int ATTEMPTS = 50;
    private static final long PAUSE_NANOS = 2_000_000;

    private final HikariDataSource pool = new HikariDataSource();
    private final EntityManagerFactory entities;

    public Bank(String url) {
        pool.setJdbcUrl(url);
        try {
            Flyway.configure()
                    .dataSource(pool)
                    .locations("classpath:bank")
                    .load()
                    .migrate();
            entities = new PersistenceConfiguration("bank")
                    .managedClass(Account.class)
                    .managedClass(Transfer.class)
                    .property("jakarta.persistence.nonJtaDataSource", pool)
                    .property("hibernate.hbm2ddl.auto", "validate")
                    .createEntityManagerFactory();
        } catch (RuntimeException e) {
            pool.close();
            throw e;
        }
    }

    public static void main(String[] args) {
        try (Bank bank = new Bank(args[0])) {
            bank.openIfAbsent("Ada", new BigDecimal("100.00"));
            bank.openIfAbsent("Ben", new BigDecimal("100.00"));
            bank.transfer("Ada", "Ben", new BigDecimal("10.00"));
            bank.accounts().forEach(account -> System.out.println(account.owner() + " " + account.balance()));
        }
    }

    public Account openIfAbsent(String owner, BigDecimal balance) {
        return inTransaction(
                manager -> find(manager, owner).orElseGet(() -> manager.merge(new Account(owner, balance))));
    }

    public Transfer transfer(String from, String to, BigDecimal amount) {
        if (amount.signum() <= 0) {
            throw new IllegalArgumentException("The amount must be positive.");
        }
        return inTransaction(manager -> {
            Account payer = require(manager, from);
            Account payee = require(manager, to);
            payer.add(amount.negate());
            payee.add(amount);
            Transfer transfer = new Transfer(payer, payee, amount);
            manager.persist(transfer);
            return transfer;
        });
    }

    public List<Account> accounts() {
        return inTransaction(manager -> manager.createQuery("from Account order by owner", Account.class)
                .getResultList());
    }

    @Override
    public void close() {
        entities.close();
        pool.close();
    }

    /** Under serializable isolation any transaction may lose to another, and is then run again from its start. */
    private <T> T inTransaction(Function<EntityManager, T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return entities.callInTransaction(work);
            } catch (PersistenceException e) {
                if (attempt == ATTEMPTS || !isConflict(e)) {
                    throw e;
                }
                LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(attempt * PAUSE_NANOS));
            }
        }
    }

    /**
     * Whether the transaction certainly did not commit, so that it is safe to run again. SQLState 08007 does not count:
     * that commit may have happened, and repeating it could pay twice.
     */
    private static boolean isConflict(@Nullable Throwable failure) {
        return failure instanceof OptimisticLockException
                || (failure instanceof SQLException sql && "40001".equals(sql.getSQLState()))
                || (failure != null && isConflict(failure.getCause()));
    }

    private static Account require(EntityManager manager, String owner) {
        return find(manager, owner).orElseThrow(() -> new IllegalArgumentException(owner + " has no account."));
    }

    private static Optional<Account> find(EntityManager manager, String owner) {
        return manager
                .createQuery("from Account where owner = :owner", Account.class)
                .setParameter("owner", owner)
                .getResultList()
                .stream()
                .findFirst();
    }
}
