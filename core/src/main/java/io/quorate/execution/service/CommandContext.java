package io.quorate.execution.service;

import io.quorate.Command;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.RequestSlot;
import org.jspecify.annotations.Nullable;

/** The {@link Command} that a service is given: a step with a payload and a caller, which the service may park. */
final class CommandContext extends StepContext implements Command {
    private final byte[] payload;
    private final CallerSession origin;
    private final long bundle;
    private final int index;

    @Nullable
    ParkedCommand parked;

    CommandContext(StepRunner steps, long position, byte[] payload, CallerSession origin, long bundle, int index) {
        super(steps, position, origin.identity(), false);
        this.payload = payload;
        this.origin = origin;
        this.bundle = bundle;
        this.index = index;
    }

    @Override
    public byte[] payload() {
        return payload;
    }

    @Override
    public String caller() {
        return origin.identity();
    }

    @Override
    public boolean byAdministrator() {
        return origin.identity().equals(IdentityKeyUpdate.ADMINISTRATOR);
    }

    @Override
    public long session() {
        return origin.number();
    }

    @Override
    public int maxResultBytes() {
        BatchContext batchContext = steps().batchContext;
        return batchContext.heap() == null
                ? Integer.MAX_VALUE
                : ServiceResults.mostBytes(batchContext.sizeLimit(origin.maxReplyBytes()));
    }

    @Override
    public long park() {
        ParkedCommands parkedCommands = steps().timersAndParked.parkedCommands;
        if (parked == null) {
            parkedCommands.requireRoom(origin, steps().batchContext.heap());
            parked = new ParkedCommand(position(), origin, new RequestSlot(bundle, index));
            parkedCommands.add(parked);
        }
        return position();
    }
}
