package io.quorate.testkit.simulation.service;

import io.quorate.Query;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.testkit.simulation.check.ServiceCopiesChecker;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.function.BiConsumer;

/**
 * One replica's copy of the service under test, which runs inside that replica's {@link HashService}. The hash
 * identifies all commands so far. So everything that the copy returns or does is reported under the current hash, and
 * {@link ServiceCopiesChecker} requires it to be the same on every replica, whether that replica executed, replayed or restored
 * its way there.
 */
public final class TestedServiceCopy {
    private final ServiceUnderTest tested;
    private final ServiceCopiesChecker checker;
    private final Service service;
    /**
     * Whether this copy was restored from a snapshot that no copy wrote. A liar made that up and the replica is about
     * to discard it, so nothing is reported meanwhile.
     */
    private boolean forged;

    public TestedServiceCopy(ServiceUnderTest tested, ServiceCopiesChecker checker) {
        this.tested = tested;
        this.checker = checker;
        service = tested.services().get();
    }

    boolean executesEarly() {
        return service.executesEarly();
    }

    /** Executes a command, and returns whether the service threw. */
    boolean execute(RecordingStep.OfCommand command, long stateAfter) {
        String what = "the result of the command " + ServiceUnderTest.describe(command.payload());
        boolean[] threw = {true};
        String outcome = ServiceUnderTest.outcome(() -> {
            byte[] result = service.execute(command);
            threw[0] = false;
            return result;
        });
        report(stateAfter, what, outcome + command.actions());
        return threw[0];
    }

    /** Delivers a notice, such as a timer or the end of a session, and reports what the service does. */
    void tell(String notice, BiConsumer<Service, Step> call, RecordingStep step, long stateAfter) {
        String outcome = ServiceUnderTest.outcome(() -> {
            call.accept(service, step);
            return new byte[0];
        });
        report(stateAfter, "what it does on " + notice, outcome + step.actions());
    }

    void query(Query query, long state) {
        if (tested.queries() != null) {
            ServiceUnderTest.QueryCopy queryCopy =
                    new ServiceUnderTest.QueryCopy(CallSpec.body(query.payload()), query);
            String what = "the answer to " + query.caller() + "'s query "
                    + ServiceUnderTest.describe(queryCopy.payload()) + " at " + query.time() + ", dated " + query.date()
                    + ", with a budget of " + query.memoryBudget();
            report(state, what, ServiceUnderTest.outcome(() -> service.query(queryCopy)));
        }
    }

    byte[] snapshot(long state) throws IOException {
        byte[] bytes = ServiceUnderTest.snapshot(service);
        report(state, "the snapshot", ServiceUnderTest.describe(bytes));
        return bytes;
    }

    void restore(byte[] bytes, long state) throws IOException {
        forged = !checker.hasHeard(state, "the snapshot", ServiceUnderTest.describe(bytes));
        service.restore(new ByteArrayInputStream(bytes));
    }

    private void report(long state, String what, String said) {
        if (!forged) {
            checker.onSaid(state, what, said);
        }
    }
}
