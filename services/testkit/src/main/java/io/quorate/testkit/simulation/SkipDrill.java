package io.quorate.testkit.simulation;

import io.quorate.QuorateException;
import io.quorate.SessionExpiredException;
import io.quorate.execution.FailedRequest;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks the recovery from a command that stops every replica that executes it. It sends such a command to a healed
 * cluster, restarts the replicas with the order to skip its position, and requires that the caller is told so.
 */
final class SkipDrill {
    private final Simulation simulation;
    private final Stage stage;

    SkipDrill(Simulation simulation) {
        this.simulation = simulation;
        stage = simulation.stage;
    }

    void run() {
        stage.poisonPlanned = true;
        simulation.replicas().forEach(replica -> replica.whenStopped(() -> {}));
        Attempt attempt = simulation.newClient().submit(Job.COMMAND.ending(Job.Ending.POISONS));
        simulation.await(
                "the command stops a replica",
                () -> attempt.isDone() || failure().isPresent());
        if (attempt.failure() instanceof SessionExpiredException) {
            // The command may have been ordered although the session expired.
            simulation.run(SimulatedClient.PATIENCE_MILLIS / 10);
        }
        // Some replicas have stopped by now, and others have yet to hear of the decision.
        simulation.run(stage.world.spread(1000));
        failure().ifPresent(request -> {
            stage.world.trace().note("operator", "has position " + request.position() + " skipped");
            simulation.replicas().forEach(SimulatedReplica::kill);
            stage.skipped.add(request.position());
            simulation.run(stage.world.spread(1000));
            simulation.replicas().forEach(SimulatedReplica::start);
        });
        simulation.await("the caller of the skipped command is told", attempt::isDone);
        QuorateException told = attempt.failure();
        if (!(told instanceof SessionExpiredException) && !SimulatedClient.isSkipped(told)) {
            simulation.fail("The caller of a skipped command was told " + told);
        }
    }

    private Optional<FailedRequest> failure() {
        return simulation.correct().stream()
                .flatMap(replica -> Stream.ofNullable(replica.failure()))
                .flatMap(cause -> Arrays.stream(cause.getSuppressed()))
                .filter(FailedRequest.class::isInstance)
                .map(FailedRequest.class::cast)
                .findFirst();
    }
}
