package io.quorate.acceptance;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNCHRONIZED;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .importPackages("io.quorate");

    /**
     * The packages that may use threads, files, sockets and clocks. Every other package counts as a state machine, so a
     * new package is held to those rules until it is listed here.
     */
    private static final String[] WITH_EFFECTS = within(
            "accounting",
            "atomicfiles",
            "benchmarks..",
            "cli..",
            "clientthreads",
            "crypto",
            "durability.backup",
            "durability.disk..",
            "durability.files..",
            "fleet..",
            "flowcontrol",
            "identity",
            "jdbc..",
            "kv",
            "maintenance",
            "monitor",
            "runtime..",
            "scratch",
            "settings",
            "sql..",
            "storage",
            "testkit..",
            "text",
            "transport..",
            "tuples",
            "tuples.recipes",
            "tuples.service");

    private static final DescribedPredicate<JavaClass> STATE_MACHINES = resideOutsideOfPackages(WITH_EFFECTS)
            .and(resideOutsideOfPackage("io.quorate"))
            .as("are state machines");

    private static String[] within(String... packages) {
        return Stream.of(packages).map(name -> "io.quorate." + name).toArray(String[]::new);
    }

    @Test
    void stateMachinesOpenNothingStartNoThreadAndTakeNoLock() {
        noClasses()
                .that(STATE_MACHINES)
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
                .resideInAnyPackage(
                        within("transport..", "runtime..", "monitor", "durability.files..", "durability.disk.."))
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(lang\\.Thread|io\\.(File|RandomAccess).*|util\\.Timer|util\\.concurrent\\.(Executors|.*Pool.*|.*Future|Blocking.*|Semaphore|CountDownLatch))")
                .check(PRODUCT);
        noMethods()
                .that()
                .areDeclaredInClassesThat(STATE_MACHINES)
                .should()
                .haveModifier(SYNCHRONIZED)
                .check(PRODUCT);
    }

    @Test
    void stateMachinesReadNoClockOrRandomSourceOfTheirOwn() {
        noClasses()
                .that(STATE_MACHINES)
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
    void consensusAndLeaderChangeCannotReachStorageClientsOrServices() {
        String[] module = within("ordering.consensus", "ordering.leaderchange");
        noClasses()
                .that()
                .resideInAnyPackage(module)
                .should()
                .dependOnClassesThat(resideInAPackage("io.quorate..")
                        .and(resideOutsideOfPackages(module))
                        .and(resideOutsideOfPackages(within("codec", "crypto", "membership", "message", "protocol.."))))
                .check(PRODUCT);
    }

    @Test
    void onlyDemonstrationsAndTestToolsTakeFreePorts() {
        noClasses()
                .that()
                .resideOutsideOfPackages(within("benchmarks..", "cli..", "scratch", "testkit.."))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.quorate.scratch")
                .check(PRODUCT);
    }

    @Test
    void theBundledServiceAndTheCommandUseOnlyTheApi() {
        noClasses()
                .that()
                .resideInAnyPackage(within("kv..", "tuples..", "fleet..", "cli.."))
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
                                "io.quorate.cli..",
                                "io.quorate.atomicfiles",
                                "io.quorate.text",
                                "io.quorate.clientthreads",
                                "io.quorate.scratch",
                                "io.quorate.servicememory",
                                "io.quorate.benchmarks.."))))
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(PRODUCT);
    }
}
