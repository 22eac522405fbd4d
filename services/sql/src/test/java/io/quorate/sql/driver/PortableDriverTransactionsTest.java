package io.quorate.sql.driver;

import io.quorate.sql.SqlService;

class PortableDriverTransactionsTest extends DriverTransactionsTest {
    @Override
    SqlService service() {
        return SqlService.portable();
    }
}
