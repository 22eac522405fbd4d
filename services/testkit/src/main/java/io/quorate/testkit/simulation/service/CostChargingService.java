package io.quorate.testkit.simulation.service;

import io.quorate.Command;
import io.quorate.DirectCall;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.execution.state.HashingOutput;
import io.quorate.testkit.simulation.check.QueueChecker;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import io.quorate.testkit.simulation.world.WorkCost;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Wraps a service, and charges the execution thread simulated time for the bytes of each request, result and snapshot.
 * Without this cost, large calls could not slow a simulated replica down.
 */
public record CostChargingService(Service service, SimulatedWorld world) implements Service {
    @Override
    public byte[] execute(Command command) {
        return charged(command.payload(), service.execute(command));
    }

    @Override
    public byte[] query(Query query) {
        return charged(query.payload(), service.query(query));
    }

    private byte[] charged(byte[] request, byte[] result) {
        world.spend(WorkCost.EXECUTE, (long) request.length + result.length);
        return result;
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        service.snapshot(out);
        world.spend(WorkCost.SNAPSHOT, digestedBytes(out));
    }

    /**
     * Returns the size of the whole snapshot, including the results and sessions that the library wrote before the
     * service's part. An audit writes nothing to disk, so the size is read by reflection from the hashing stream behind
     * {@code out}.
     */
    private static long digestedBytes(OutputStream out) {
        return QueueChecker.heldBy(out).stream()
                .mapToLong(field -> field instanceof HashingOutput hashing ? hashing.bytes() : 0)
                .sum();
    }

    @Override
    public void restore(InputStream in) throws IOException {
        service.restore(in);
    }

    @Override
    public boolean executesEarly() {
        return service.executesEarly();
    }

    @Override
    public int version() {
        return service.version();
    }

    @Override
    public long memoryUsed() {
        return service.memoryUsed();
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        service.onNewCluster(firstClient, step);
    }

    @Override
    public void onRestoredCluster(Step step) {
        service.onRestoredCluster(step);
    }

    @Override
    public void onTimer(long timer, Step step) {
        service.onTimer(timer, step);
    }

    @Override
    public void onAbandoned(long ticket, Step step) {
        service.onAbandoned(ticket, step);
    }

    @Override
    public void onSessionEnd(long session, Step step) {
        service.onSessionEnd(session, step);
    }

    @Override
    public void onDirectCall(DirectCall call) {
        service.onDirectCall(call);
    }

    @Override
    public void onDisconnect(long connection) {
        service.onDisconnect(connection);
    }

    @Override
    public boolean mayBackUp(String caller) {
        return service.mayBackUp(caller);
    }

    @Override
    public void close() {
        service.close();
    }
}
