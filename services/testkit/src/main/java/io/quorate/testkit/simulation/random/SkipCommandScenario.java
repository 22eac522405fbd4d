package io.quorate.testkit.simulation.random;

import io.quorate.QuorateException;
import io.quorate.SessionExpiredException;
import io.quorate.execution.service.FailedRequest;
import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.service.CallSpec;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks the recovery from a command that stops every replica that executes it. It sends such a command to a healed
 * cluster, restarts the replicas with the order to skip its position, and requires that the caller is told so.
 */
public final class SkipCommandScenario {
    private final Simulation simulation;
    private final SimulationContext context;

    public SkipCommandScenario(Simulation simulation) {
        this.simulation = simulation;
        context = simulation.context;
    }

    public void run() {
        context.fatalCommandPlanned = true;
        simulation.replicas().forEach(replica -> replica.whenStopped(() -> {}));
        CallOutcome outcome = simulation.newClient().submit(CallSpec.COMMAND.ending(CallSpec.Ending.POISONS));
        simulation.await(
                "the command stops a replica",
                () -> outcome.isDone() || failure().isPresent());
        if (outcome.failure() instanceof SessionExpiredException) {
            // The command may have been ordered although the session expired.
            simulation.run(SimulatedClient.PATIENCE_MILLIS / 10);
        }
        // Some replicas have stopped by now, and others have yet to hear of the decision.
        simulation.run(context.world.spread(1000));
        failure().ifPresent(request -> {
            context.world.trace().note("operator", "has position " + request.position() + " skipped");
            simulation.replicas().forEach(SimulatedReplica::kill);
            context.skipped.add(request.position());
            simulation.run(context.world.spread(1000));
            simulation.replicas().forEach(SimulatedReplica::start);
        });
        simulation.await("the caller of the skipped command is told", outcome::isDone);
        QuorateException told = outcome.failure();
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
