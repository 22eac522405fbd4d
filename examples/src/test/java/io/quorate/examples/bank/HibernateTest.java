package io.quorate.examples.bank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.Lob;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.PersistenceConfiguration;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.CreationTimestamp;
import org.hibernate.annotations.SourceType;
import org.hibernate.annotations.UpdateTimestamp;
import org.hibernate.exception.ConstraintViolationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class HibernateTest {
    private static BankTestCluster cluster;
    private static SessionFactory sessions;

    enum Kind {
        BOOK,
        FILM
    }

    @Entity(name = "Shelf")
    static class Shelf {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        @Version
        int version;

        @Column(unique = true)
        String label;

        @CreationTimestamp(source = SourceType.DB)
        Instant made;

        @UpdateTimestamp(source = SourceType.DB)
        Instant changed;
    }

    @Entity(name = "Item")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Item {
        @Id
        @GeneratedValue(strategy = GenerationType.SEQUENCE)
        Long id;

        @ManyToOne
        Shelf shelf;

        @Enumerated(EnumType.STRING)
        Kind kind;

        @Lob
        String review;

        @Lob
        byte[] cover;

        int place;
        boolean lent;
        double weight;
        UUID code;
        BigDecimal price;
        LocalDate published;
        LocalDateTime shelved;
        Instant seen;
        Duration length;
    }

    @Entity(name = "Rarity")
    static class Rarity extends Item {
        int copies;
    }

    @BeforeAll
    static void createTheSchemaAndThenValidateIt() throws SQLException {
        cluster = new BankTestCluster();
        open("create").close();
        sessions = open("validate");
    }

    @AfterAll
    static void close() throws SQLException {
        sessions.close();
        cluster.close();
    }

    @Test
    void validationNoticesAMissingColumnAndAMissingSequence() throws SQLException {
        cluster.run("ALTER TABLE shelf RENAME COLUMN label TO other");
        assertThatThrownBy(() -> open("validate")).hasStackTraceContaining("missing column [label]");
        cluster.run("ALTER TABLE shelf RENAME COLUMN other TO label");
        cluster.run("DROP SEQUENCE item_seq");
        assertThatThrownBy(() -> open("validate")).hasStackTraceContaining("missing sequence [Item_SEQ]");
        cluster.run("CREATE SEQUENCE item_seq START WITH 100000 INCREMENT BY 50");
        open("update").close();
    }

    @Test
    void anEntityComesBackAsItWasSaved() {
        Item item = new Item();
        item.shelf = shelf("types");
        item.kind = Kind.FILM;
        item.review = "long ".repeat(10_000);
        item.cover = new byte[] {1, -1};
        item.lent = true;
        item.weight = 0.1;
        item.code = new UUID(1, 2);
        item.price = new BigDecimal("9.90");
        item.published = LocalDate.of(1999, 12, 31);
        item.shelved = LocalDateTime.of(2024, 1, 2, 3, 4, 5, 6000);
        item.seen = Instant.ofEpochMilli(1_700_000_000_123L);
        item.length = Duration.ofMinutes(90);
        sessions.inTransaction(session -> session.persist(item));
        assertThat(item.shelf.made).isNotNull();
        assertThat(sessions.<Item>fromTransaction(session -> session.find(Item.class, item.id)))
                .usingRecursiveComparison()
                .isEqualTo(item);
    }

    @Test
    void insertsAreBatchedAndQueriesPaged() {
        Shelf shelf = shelf("batches");
        sessions.getStatistics().clear();
        sessions.inTransaction(session -> IntStream.range(0, 120).forEach(place -> {
            Item item = new Item();
            item.shelf = shelf;
            item.place = place;
            session.persist(item);
        }));
        assertThat(sessions.getStatistics().getPrepareStatementCount()).isLessThan(15);
        List<Integer> page = sessions.fromTransaction(session -> session.createSelectionQuery(
                        "select place from Item where lower(shelf.label) like :label order by place desc",
                        Integer.class)
                .setParameter("label", "batch%")
                .setFirstResult(10)
                .setMaxResults(3)
                .getResultList());
        assertThat(page).containsExactly(109, 108, 107);
        int deleted =
                sessions.fromTransaction(session -> session.createMutationQuery("delete from Item where shelf = :shelf")
                        .setParameter("shelf", shelf)
                        .executeUpdate());
        assertThat(deleted).isEqualTo(120);
    }

    @Test
    void aStaleVersionIsRefused() {
        Shelf stale = shelf("versions");
        sessions.inTransaction(
                session -> session.find(Shelf.class, stale.id, LockModeType.PESSIMISTIC_WRITE).label = "first");
        stale.label = "second";
        assertThatThrownBy(() -> sessions.inTransaction(session -> session.merge(stale)))
                .isInstanceOf(OptimisticLockException.class);
        assertThatThrownBy(() -> sessions.inStatelessTransaction(session -> session.update(stale)))
                .isInstanceOfAny(OptimisticLockException.class, org.hibernate.StaleStateException.class);
        assertThat(sessions.<String>fromTransaction(session -> session.find(Shelf.class, stale.id).label))
                .isEqualTo("first");
    }

    @Test
    void whatH2sDialectWouldDoInRefusedWaysIsDoneInOthers() {
        Rarity rarity = new Rarity();
        rarity.shelf = shelf("rare");
        rarity.published = LocalDate.of(2024, 6, 2);
        sessions.inTransaction(session -> {
            session.persist(rarity);
            assertThat(session.createMutationQuery("update Rarity set copies = 2, place = 3")
                            .executeUpdate())
                    .isOne();
            try (var rows = session.createSelectionQuery(
                            "select copies * 100 + place * 10 + extract(day of week from published) from Rarity",
                            Integer.class)
                    .scroll()) {
                assertThat(rows.next()).isTrue();
                assertThat(rows.get()).isEqualTo(231);
            }
        });
        sessions.getSchemaManager().truncate();
        assertThat(sessions.<Shelf>fromTransaction(session -> session.find(Shelf.class, rarity.shelf.id)))
                .isNull();
    }

    @Test
    void aDuplicateIsAUniqueViolation() {
        shelf("twice");
        assertThatThrownBy(() -> shelf("twice"))
                .isInstanceOfSatisfying(
                        ConstraintViolationException.class,
                        violation -> assertThat(violation.getKind())
                                .isEqualTo(ConstraintViolationException.ConstraintKind.UNIQUE));
    }

    private static Shelf shelf(String label) {
        Shelf shelf = new Shelf();
        shelf.label = label;
        sessions.inTransaction(session -> session.persist(shelf));
        return shelf;
    }

    private static SessionFactory open(String schemaAction) {
        return new PersistenceConfiguration("test")
                .managedClass(Shelf.class)
                .managedClass(Item.class)
                .managedClass(Rarity.class)
                .property(PersistenceConfiguration.JDBC_URL, cluster.url)
                .property("hibernate.hbm2ddl.auto", schemaAction)
                .property("hibernate.hbm2ddl.halt_on_error", true)
                .property("hibernate.jdbc.batch_size", 50)
                .property("hibernate.generate_statistics", true)
                .createEntityManagerFactory()
                .unwrap(SessionFactory.class);
    }
}
