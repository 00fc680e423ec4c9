% GNU Octave as a long-lived numerics engine: a request a line in, a reply a line out.
%
% A line that starts with "{" is JSON, and is read and answered by Octave's own JSON functions. Any other line is
% base64 of the doubles [id, operation, n, matrix by rows, right-hand side], so that no digit is lost. With n = 0 it
% asks for versions.
1;

function values = compute (operation, matrix, rhs)
  if strcmp (operation, "SYMMETRIC_EIGENVALUES")
    % A request may be slightly asymmetric, and eig would then take it for a general matrix.
    values = eig ((matrix + matrix.') / 2);
  else
    values = matrix \ rhs;
  end
  % Asked as "all within", because NaN fails every comparison.
  if ! all (abs (values) <= 1e12)
    error ("quarrel:range", "the result is not finite, or lies beyond 1e12");
  end
end

function refuse (id, failure)
  classes = {"Octave:singular-matrix", "SingularMatrixError"; "Octave:nearly-singular-matrix", "SingularMatrixError";
             "quarrel:range", "RangeError"; failure.identifier, "Error"};
  name = classes{find(strcmp (classes(:, 1), failure.identifier), 1), 2};
  printf ('{"id":%d,"error":%s}\n', id, jsonencode ([name ": " failure.message]));
end

function answer_json (line)
  id = sscanf (line, '{"id":%d', 1);
  try
    request = jsondecode (line, "makeValidName", false).("case");
    rhs = [];
    if isfield (request.inputs, "rhs")
      rhs = request.inputs.rhs;
    end
    values = compute (request.operation, request.inputs.matrix, rhs);
    % Cells, because jsonencode writes a vector of one entry as a bare number.
    response = struct ("schema", "szl.numerics.engine-response/v1", "state", "RESULT", "operation", request.operation,
                       "values", {num2cell(values)}, "substrate_evidence", "UNKNOWN");
    printf ('{"id":%d,"answer":%s}\n', id, jsonencode (response));
  catch failure
    refuse (id, failure);
  end
end

% Otherwise Octave only warns, and returns a least-squares answer.
warning ("error", "Octave:singular-matrix");
warning ("error", "Octave:nearly-singular-matrix");
crash_dumps_octave_core (false);

operations = {"MATRIX_SOLVE", "SYMMETRIC_EIGENVALUES", "VALIDATE_REFERENCE_VECTOR"};
reply = ['{"id":%d,"answer":{"schema":"szl.numerics.engine-response/v1","state":"RESULT","operation":"%s",' ...
         '"values":[%s],"substrate_evidence":"UNKNOWN"}}\n'];

while true
  try
    % fgetl (stdin) would wait for the line after this one. At the end of the input this throws.
    line = input ("", "s");
  catch
    break;
  end
  if line(1) == "{"
    answer_json (line);
  else
    numbers = base64_decode (line);
    n = numbers(3);
    if n == 0
      printf ('{"id":%d,"answer":%s}\n', numbers(1), jsonencode (struct ("octave", version (), "lapack", version ("-lapack"))));
    else
      operation = operations{numbers(2) + 1};
      try
        values = compute (operation, reshape (numbers(4:3 + n * n), n, n).', numbers(4 + n * n:end)(:));
        printf (reply, numbers(1), operation, sprintf (",%.17g", values)(2:end));
      catch failure
        refuse (numbers(1), failure);
      end
    end
  end
  fflush (stdout);
end
