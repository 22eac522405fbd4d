package io.quorate.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNCHRONIZED;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .importPackages("io.quorate");

    private static final String[] STATE_MACHINES = within(
            "ordering..",
            "ledger",
            "catchup",
            "execution",
            "client",
            "node",
            "chain",
            "message",
            "membership",
            "durability.transfer",
            "kv.state");

    private static String[] within(String... packages) {
        return Stream.of(packages).map(name -> "io.quorate." + name).toArray(String[]::new);
    }

    @Test
    void stateMachinesOpenNothingStartNoThreadAndTakeNoLock() {
        noClasses()
                .that()
                .resideInAnyPackage(STATE_MACHINES)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.netty..",
                        "java.net..",
                        "java.nio.file..",
                        "java.nio.channels..",
                        "java.util.concurrent.locks..")
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage(within("transport", "runtime", "monitor", "durability.files", "durability.disk"))
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(lang\\.Thread|io\\.(File|RandomAccess).*|util\\.Timer|util\\.concurrent\\.(Executors|.*Pool.*|.*Future|Blocking.*|Semaphore|CountDownLatch))")
                .check(PRODUCT);
        noMethods()
                .that()
                .areDeclaredInClassesThat()
                .resideInAnyPackage(STATE_MACHINES)
                .should()
                .haveModifier(SYNCHRONIZED)
                .check(PRODUCT);
    }

    @Test
    void stateMachinesReadNoClockOrRandomSourceOfTheirOwn() {
        noClasses()
                .that()
                .resideInAnyPackage(STATE_MACHINES)
                .should()
                .callCodeUnitWhere(
                        describe(
                                "reads the world",
                                call -> call.getTarget()
                                        .getFullName()
                                        .matches(
                                                "java\\.(lang\\.System\\.(nanoTime|currentTimeMillis|identityHashCode|get.*)|lang\\.Math\\.random|time\\..*\\.(now|system.*)"
                                                        + "|security\\.SecureRandom\\..*|util\\.(UUID\\.randomUUID|concurrent\\.ThreadLocalRandom\\..*))\\(.*\\)|java\\.util\\..*Random\\.<init>\\(\\)")))
                .check(PRODUCT);
    }

    @Test
    void consensusKnowsNothingOfClientsServicesOrFiles() {
        noClasses()
                .that()
                .resideInAnyPackage(within("ordering.consensus", "ordering.leaderchange"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(within(
                        "host", "accounting", "ledger..", "storage", "execution..", "ordering.pending", "ordering"))
                .check(PRODUCT);
    }

    @Test
    void theBundledServiceAndTheCommandUseOnlyTheApi() {
        noClasses()
                .that()
                .resideInAnyPackage(within("kv..", "tuples..", "fleet..", "cli"))
                .should()
                .dependOnClassesThat(resideInAPackage("io.quorate..")
                        .and(not(resideInAnyPackage(
                                "io.quorate",
                                "io.quorate.codec",
                                "io.quorate.kv..",
                                "io.quorate.tuples..",
                                "io.quorate.fleet..",
                                "io.quorate.jdbc",
                                "io.quorate.jdbc.text",
                                "io.quorate.sql",
                                "io.quorate.cli",
                                "io.quorate.atomic",
                                "io.quorate.text",
                                "io.quorate.upkeep",
                                "io.quorate.scratch",
                                "io.quorate.benchmarks.."))))
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(PRODUCT);
    }
}
