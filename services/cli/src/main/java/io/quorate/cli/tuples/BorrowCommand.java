package io.quorate.cli.tuples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.invocation.ProgramUnderLease;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.tuples.Loan;
import io.quorate.tuples.Pattern;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code quorate tuple borrow}: holds a tuple on loan while a program works on it. The tuple is removed only if the
 * program succeeds while the loan is still held. Otherwise it returns to the space, so a failed worker loses no job.
 */
@Command(
        name = "borrow",
        description = {
            "Wait for a match, and hold it on loan while a program works on it. Exits with 1 if none comes in time.",
            "The PROGRAM reads the tuple from standard input, and gets the loan's number in $" + ProgramUnderLease.TOKEN
                    + "."
                    + " If it exits with 0 the tuple is removed. Otherwise, or if this command dies, the tuple comes back."
                    + " If the loan is lost, the program is stopped and the code is 3. Without a PROGRAM, the tuple is"
                    + " printed and held until this command is stopped."
        },
        footer = "%nExample:%n  quorate tuple borrow '[\"job\", null]' --wait 1h -- ./work.sh")
final class BorrowCommand extends TupleCommand.Waiting {
    @Parameters(index = "1..*", paramLabel = "PROGRAM", description = "A program and its arguments, after --.")
    List<String> program = new ArrayList<>();

    @Option(
            names = {"--lease", "--ttl"},
            paramLabel = "TIME",
            description = "How long the loan outlives a borrower that dies. Default: 10s.")
    Duration lease = Duration.ofSeconds(10);

    @Override
    void await(Pattern wanted, Duration timeout, Invocation invocation) throws IOException, InterruptedException {
        if (invocation.isShell()) {
            throw CommandFailure.invalid("The shell cannot hold a loan. Run this as a command of its own.");
        }
        Loan loan = space(invocation).borrow(wanted, lease, timeout).orElseThrow(TupleCommand.Matching::noMatch);
        try (loan) {

            loan.keepAlive();
            if (program.isEmpty()) {
                invocation.result(
                        JsonObject.ok()
                                .with("value", TupleJson.values(loan.tuple()))
                                .with("token", loan.number()),
                        TupleJson.line(loan.tuple()));
                invocation.out().flush();
                invocation.out().begin();
                ProgramUnderLease.awaitEnd(loan.ended());
                throw lost();
            }
            int exitCode = ProgramUnderLease.run(
                            program,
                            new ProgramUnderLease.HeldLease(loan.number(), lease, loan::remaining),
                            (TupleJson.line(loan.tuple()) + "\n").getBytes(UTF_8))
                    .orElseThrow(BorrowCommand::lost);
            if (exitCode != 0) {
                throw CommandFailure.ofProgram(exitCode);
            }
            if (!loan.consume()) {
                throw lost();
            }
        } catch (InterruptedException e) {
            throw new CommandFailure(
                    CommandFailure.Kind.FAILED, "The work was stopped, and the tuple has gone back.", e);
        }
    }

    private static CommandFailure lost() {
        return new CommandFailure(
                CommandFailure.Kind.UNAVAILABLE,
                "The loan is lost: it could not be extended in time, and the tuple has gone back.");
    }
}
