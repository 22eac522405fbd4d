@echo off
rem Runs the quorate command. See docs/reference/commands.md.
setlocal

for %%d in ("%~dp0..") do set "home=%%~fd"
set "java=java.exe"
if defined JAVA_HOME set "java=%JAVA_HOME:"=%\bin\java.exe"
if defined JAVA_HOME if not exist "%java%" goto missing
if not defined JAVA_HOME where /q java.exe || goto missing

rem The JVM refuses two collectors, or a heap that starts above its limit, so a default yields to the user's choice.
if "%~1"=="replica" set "JAVA_OPTS=%JAVA_OPTS% %REPLICA_JAVA_OPTS%"
set "given=%JAVA_OPTS% %JDK_JAVA_OPTIONS% %JAVA_TOOL_OPTIONS%"
set "given=%given:"=%"
set "flags=--enable-native-access=ALL-UNNAMED -Dfile.encoding=UTF-8 -Dio.netty.leakDetection.level=disabled"
if "%given:GC =%"=="%given%" set "flags=%flags% -XX:+UseParallelGC"
if "%given:-Xm=%"=="%given%" if "%given:RAM=%"=="%given%" set "flags=%flags% -Xmx4g -Xmn192m"

rem `up` gives its replicas the same flags.
set "JAVA_OPTS=%flags% %JAVA_OPTS%"

"%java%" %JAVA_OPTS% "-Dquorate.home=%home%" -cp "%home%\lib\quorate.jar" io.quorate.cli.Main %*
exit /b %errorlevel%

:missing
echo quorate: Java was not found. Install it, 17 or later, or correct JAVA_HOME. 1>&2
exit /b 2
