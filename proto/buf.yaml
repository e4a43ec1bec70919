version: v2
lint:
  use:
    - STANDARD
  # Standard methods answer with the resource itself, as the AIPs have it.
  except:
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
